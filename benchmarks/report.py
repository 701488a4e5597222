"""From the raw figures to docs/benchmarks.md. `python -m benchmarks.report` rewrites the page."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.tasks import BURN_IN, GROWTH_SIZES, N_DRAWS, N_FACTORS, REAL_SETS

HERE = Path(__file__).parent
RESULTS, PAGE = HERE / "results.json", HERE.parent / "docs" / "benchmarks.md"
RMSE_SLACK, GROWTH_AIM, MEGABYTES_AIM = 0.003, 13, 3000

Runs = dict[str, dict[str, list[dict[str, float]]]]  # model, then data, then one dict for each run


class Race(NamedTuple):
    """One of our models against a peer, with the ratio of CPU times it must reach and aims for."""

    ours: str
    peer: str
    limit: float
    aim: float


RACES = (
    Race("BPMF", "SMURFF", 0.8, 0.4),
    Race("BayesianFM", "myFM", 0.9, 0.4),
    Race("PMF (ALS)", "Surprise SVD", 0.4, 0.1),
)


def medians(runs: list[dict[str, float]]) -> dict[str, float]:
    return {key: median(run[key] for run in runs) for key in runs[0]}


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def race_row(runs: Runs, race: Race, data: str) -> list[str]:
    ours, peer = medians(runs[race.ours][data]), medians(runs[race.peer][data])
    ratio = ours["seconds"] / peer["seconds"]
    if ratio > race.limit or ours["error"] > peer["error"] + RMSE_SLACK:
        verdict = "**limit missed**"
    else:
        verdict = "aim met" if ratio <= race.aim else "limit met, aim not"
    return [
        f"{race.ours} / {race.peer}",
        data,
        f"{ours['error']:.4f} / {peer['error']:.4f}",
        f"{ours['seconds']:.2f} / {peer['seconds']:.2f}",
        f"{ours['megabytes']:.0f} / {peer['megabytes']:.0f}",
        f"**{ratio:.2f}×**",
        f"{race.limit}×, {race.aim}×",
        verdict,
    ]


def accuracy_cell(runs: list[dict[str, float]]) -> str:
    figures = medians(runs)
    coverage = f", {figures['coverage']:.1%}" if "coverage" in figures else ""
    return f"{figures['error']:.3f}{coverage} ({figures['seconds']:.1f} s)"


def accuracy_rows(runs: Runs) -> list[list[str]]:
    sets = (*REAL_SETS, "planted")
    ours = sorted(name for name in runs if "planted" in runs[name])
    rows = [[name, *(accuracy_cell(runs[name][data]) for data in sets)] for name in ours]
    side = [accuracy_cell(runs["BayesianFM"][f"{data}+side"]) for data in REAL_SETS]
    return sorted([*rows, ["BayesianFM, side features", *side, ""]])


def growth_row(runs: Runs, name: str) -> list[str]:
    small, large = (medians(runs[name][str(size)]) for size in GROWTH_SIZES)
    ratio = large["seconds"] / small["seconds"]
    return [
        name,
        f"{small['seconds']:.2f} / {large['seconds']:.2f}",
        f"**{ratio:.1f}×**",
        f"{small['megabytes']:.0f} / {large['megabytes']:.0f}",
        "met" if ratio <= GROWTH_AIM and large["megabytes"] < MEGABYTES_AIM else "**missed**",
    ]


def render(results: dict) -> str:
    runs, largest = results["runs"], str(GROWTH_SIZES[-1])
    large = {name: medians(runs[name][largest]) for name in sorted(runs) if largest in runs[name]}
    n_ids = GROWTH_SIZES[-1] // 100 + GROWTH_SIZES[-1] // 500
    return (
        (HERE / "page.md")
        .read_text(encoding="utf-8")
        .format(
            machine=results["machine"],
            races=table(
                [
                    "Ours / peer",
                    "Data",
                    "RMSE",
                    "CPU seconds",
                    "Peak MB",
                    "Time",
                    "Limit, aim",
                    "Result",
                ],
                (race_row(runs, race, data) for race in RACES for data in REAL_SETS),
            ),
            slack=RMSE_SLACK,
            idle=medians(runs["Mean rating"]["movielens"])["megabytes"],
            accuracy=table(["Model", *REAL_SETS, "planted"], accuracy_rows(runs)),
            growth=table(
                ["Model", "CPU seconds a sweep, 1M / 10M", "Time", "Peak MB, 1M / 10M", "Aim"],
                (growth_row(runs, name) for name in large),
            ),
            growth_aim=GROWTH_AIM,
            gigabytes_aim=MEGABYTES_AIM // 1000,
            draws_gigabytes=8 * (N_FACTORS + 1) * n_ids * N_DRAWS / 1e9,
            bpmf_minutes=large["BPMF"]["seconds"] * (BURN_IN + N_DRAWS) / 60,
            fm_minutes=large["BayesianFM"]["seconds"] * (BURN_IN + N_DRAWS) / 60,
        )
    )


if __name__ == "__main__":
    PAGE.write_text(render(json.loads(RESULTS.read_text())), encoding="utf-8")
