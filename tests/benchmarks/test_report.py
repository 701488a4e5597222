import json

import pytest

from benchmarks.report import PAGE, RESULTS, Race, growth_row, race_row, render


def test_the_page_shows_the_recorded_figures():
    assert PAGE.read_text(encoding="utf-8") == render(json.loads(RESULTS.read_text()))


@pytest.mark.parametrize(
    ("seconds", "error", "ratio", "verdict"),
    [
        (3, 1.002, "0.30", "aim met"),
        (7, 0.9, "0.70", "limit met, aim not"),
        (9, 0.9, "0.90", "**limit missed**"),
        (3, 1.004, "0.30", "**limit missed**"),
    ],
)
def test_a_race_is_judged_on_median_time_and_on_error(seconds, error, ratio, verdict):
    ours = [{"seconds": each, "error": error, "megabytes": 1} for each in (99, seconds, 1)]
    runs = {"ours": {"d": ours}, "peer": {"d": [{"seconds": 10, "error": 1, "megabytes": 1}]}}
    *_, shown, _, result = race_row(runs, Race("ours", "peer", 0.8, 0.4), "d")
    assert (shown, result) == (f"**{ratio}×**", verdict)


@pytest.mark.parametrize(
    ("seconds", "megabytes", "verdict"),
    [(24, 2000, "met"), (28, 2000, "**missed**"), (24, 3100, "**missed**")],
)
def test_growth_is_judged_on_time_and_on_memory(seconds, megabytes, verdict):
    small, large = {"seconds": 2, "megabytes": 1}, {"seconds": seconds, "megabytes": megabytes}
    assert growth_row({"m": {"1000000": [small], "10000000": [large]}}, "m")[-1] == verdict
