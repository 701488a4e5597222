from fmtheory.estimators.progress import track


def test_no_bar_unless_asked(capsys):
    assert list(track(iter("abc"), 3, "Epochs", False)) == ["a", "b", "c"]
    assert capsys.readouterr() == ("", "")


def test_the_bar_shows_at_once_without_a_clock_and_runs_to_the_end(capsys):
    steps = track(iter("abc"), 3, "Epochs", True)
    assert next(steps) == "a"
    assert capsys.readouterr().err.strip() == "Epochs: 3 steps"
    assert list(steps) == ["b", "c"]
    assert "3/3" in capsys.readouterr().err
