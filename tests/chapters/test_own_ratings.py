"""Chapter 10 runs on a reader's file after one path is changed, and their text stays text."""

import ast
import csv
import html
import re
from itertools import product
from pathlib import Path

import nbformat
import numpy as np
import pytest
from matplotlib.figure import Figure

from fmtheory.teaching import claims, figures

CHAPTER = Path(__file__).parents[2] / "notebooks" / "10_real_data.ipynb"
# The second would stop matplotlib if it were read as a formula, and its font lacks the fourth.
NAMES = ["<b>bold</b>", r"$x$ $\nonsense$", "a|b *c* [d](e)", "기생충", "007", "NA"]

pytestmark = pytest.mark.filterwarnings("error", "ignore::tqdm.TqdmWarning")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the cells from the path on. Of the earlier ones, keep the imports and the functions."""
    said, labels = [], []
    monkeypatch.setattr(claims, "display", lambda shown, raw: said.append(shown["text/markdown"]))
    monkeypatch.setattr(figures, "display", lambda *_, **__: None)
    save = Figure.savefig

    def spy(page, *arguments, **options):
        save(page, *arguments, **options)
        labels[:] = page.axes[0].get_yticklabels()

    monkeypatch.setattr(Figure, "savefig", spy)

    def on(rows):
        path = tmp_path / "class poll.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
        cells = [c.source for c in nbformat.read(CHAPTER, 4).cells if c.cell_type == "code"]
        (first,) = (n for n, source in enumerate(cells) if source.startswith("path = None"))
        earlier = ast.parse("\n".join(cells[:first]))
        kept = ast.Import | ast.ImportFrom | ast.FunctionDef
        earlier.body = [statement for statement in earlier.body if isinstance(statement, kept)]
        names = {}
        exec(compile(earlier, CHAPTER.name, "exec"), names)
        exec("\n".join(cells[first:]).replace("None", repr(str(path)), 1), names)
        return names, "\n".join(said), labels

    return on


def poll(items):
    rng = np.random.default_rng(0)
    users = ["<i>Ana</i>", "$y$", "me", "7", "07", "Bo", "Cy"]
    return [[user, item, rng.integers(1, 6)] for user, item in product(users, items)]


def assert_stays_text(page, labels, recommended):
    assert all(name in html.unescape(re.sub("</?span>", "", page)) for name in NAMES)
    assert not any(markup in page for markup in ["<b>", "$", "a|b", "*c*", "[d]"])
    assert [label.get_text() for label in labels] == [
        f"{rank}. {name}" for rank, name in enumerate(recommended, start=1)
    ]
    assert not any(label.get_parse_math() for label in labels)


def test_a_class_poll_with_text_ids_and_no_titles(run):
    names, page, labels = run([["name", "film", "score"], *poll(NAMES)])

    assert len(names["ratings"]) == 42 and names["everyone"]["user"].nunique() == 8
    assert len(names["result"]) == 7 and np.isfinite(names["result"].to_numpy()).all()
    recommended = list(names["best"]["item"])
    assert sorted(recommended + [item for _, item, _ in names["rated"]]) == sorted(NAMES)
    assert_stays_text(page, labels, [name.replace("기생충", "···") for name in recommended])


def test_titles_name_the_items_and_a_blank_title_falls_back_to_the_id(run):
    titles = dict(zip("fedcbag", [*NAMES, ""], strict=True))
    rows = [[*row, titles[row[1]]] for row in poll(titles)[:21]]
    names, page, labels = run([["user", "item", "rating", "Title"], *rows])

    shown = [titles[item].replace("기생충", "···") or item for item in names["best"]["item"]]
    assert {"g", NAMES[1]} <= set(shown)
    assert_stays_text(page, labels, shown)


@pytest.mark.parametrize(
    "rows",
    [
        [["Ana", "Up", 5]],
        [["Ana", "Up", 5], ["Ana", "Heat", 2], ["Bo", "Up", 4]],
        [[user, item, 1] for user, item in product("abcdefgh", ["Up", "Heat", "Jaws", "Big"])],
    ],
    ids=["one rating", "the poll on the page", "all ratings equal"],
)
def test_the_barest_files_get_a_recommendation(run, rows):
    names, page, _ = run([["name", "film", "score"], *rows])

    best = names["best"]
    assert len(best) and (best["90% from"] < best["prediction"]).all()
    assert (best["prediction"] < best["to"]).all()
    assert "too few test rows" in page if len(rows) < 30 else "margin: no model" in page
