import shutil
import subprocess
import sys

import nbformat
import pytest

import fmtheory
from tools.static_pages import ROOT, chapter_paths

CHAPTERS = chapter_paths()
PAGES = [
    "index",
    "README",
    "genindex",
    "docs/api",
    *(f"docs/{path.stem}" for path in sorted((ROOT / "docs").glob("*.md"))),
]
# A formula is whole if it is inside every box round it, or inside a table that scrolls to it.
CUT_OFF = """() => [...document.querySelectorAll("article mjx-container > svg")].filter(svg => {
  const own = svg.getBoundingClientRect();
  if (own.width < 0.4 * svg.width.baseVal.value) return true;
  for (let box = svg.parentElement; box; box = box.parentElement) {
    const { overflowX, display } = getComputedStyle(box);
    if (overflowX === "auto" && box.contains(svg.closest("table"))) return false;
    const { left, right } = box.getBoundingClientRect();
    if (display === "block" && (own.left < left - 2 || own.right > right + 2)) return true;
  }
}).map(svg => svg.parentElement.textContent.slice(0, 80))"""


def build(directory, root=ROOT):
    """Sphinx keeps state in its process, so each build gets one of its own."""
    code = (
        "import sys; from pathlib import Path; from tools.book import build_book; "
        "sys.exit(build_book(*map(Path, sys.argv[1:])))"
    )
    command = [sys.executable, "-c", code, directory, root]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    directory = tmp_path_factory.mktemp("site") / "book"
    result = build(directory)
    assert result.returncode == 0, result.stderr
    return directory


def assert_whole_on_a_laptop_and_on_a_phone(page):
    page.evaluate("document.querySelectorAll('article details').forEach(d => d.open = true)")
    for width in 1366, 375:
        page.set_viewport_size({"width": width, "height": 768})
        assert page.evaluate(CUT_OFF) == [], width
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.parametrize("name", PAGES)
def test_a_reference_page_is_whole(book, visit, name):
    with visit(book / f"{name}.html") as page:
        assert_whole_on_a_laptop_and_on_a_phone(page)


def test_a_formula_that_is_cut_off_is_noticed(book, visit):
    with visit(book / "notebooks" / f"{CHAPTERS[0].stem}.html") as page:
        page.add_style_tag(content="div.math svg { min-width: 500px }")
        with pytest.raises(AssertionError, match="375"):
            assert_whole_on_a_laptop_and_on_a_phone(page)


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_is_whole_with_figures_and_folded_solutions_and_no_widget(book, visit, path):
    cells = nbformat.read(path, 4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", []) if "data" in output]
    alts = [out.metadata["image/png"]["alt"] for out in outputs if "image/png" in out.data]
    widgets = {out.data["text/plain"] for out in outputs if out.metadata.get("widget")}
    solutions = sum("solution" in cell.metadata.get("tags", []) for cell in cells)
    with visit(book / "notebooks" / f"{path.stem}.html") as page:
        drawn = "images => images.filter(i => i.naturalWidth).map(i => i.alt)"
        assert page.locator("img.figure").evaluate_all(drawn) == alts
        assert (
            page.locator("details:not([open]) > summary:text-is('Solution')").count() == solutions
        )
        assert widgets.isdisjoint(map(str.strip, page.locator(".output").all_text_contents()))
        assert page.locator("article mjx-container").count() > 0
        assert_whole_on_a_laptop_and_on_a_phone(page)


def test_search_works_from_disk(book, visit):
    with visit(book / "search.html", "?q=Wishart") as page:
        page.locator("#search-results a[href^='docs/glossary.html']").first.click()
        page.wait_for_url("**/glossary.html*")
        assert "위샤트" in page.inner_text("article")


def test_the_api_reference_has_every_public_name(book):
    text = (book / "docs" / "api.html").read_text(encoding="utf-8")
    assert [name for name in fmtheory.__all__ if f'id="fmtheory.{name}"' not in text] == []
    assert 'id="fmtheory.BPMF.recommend"' in text


def test_a_warning_fails_the_build(tmp_path):
    for name in "docs", "notebooks":
        (tmp_path / name).mkdir()
    shutil.copy(CHAPTERS[0], tmp_path / "notebooks")
    (tmp_path / "README.md").write_text("# Title\n\n[A link](docs/nowhere.md)\n")
    result = build(tmp_path / "book", tmp_path)
    assert result.returncode != 0
    assert "docs/nowhere" in result.stderr


@pytest.mark.parametrize(
    ("fault", "sign"),
    [
        ("<script>console.error('planted')</script>", "planted"),
        ("<img src='http://localhost:1/planted.png'>", "localhost:1"),
        (r"<p>$\sum_i x_i$</p>", "sum_i"),
    ],
)
def test_the_browser_checks_notice_a_planted_fault(tmp_path, visit, fault, sign):
    (tmp_path / "page.html").write_text(f"<body>{fault}</body>")
    with pytest.raises(AssertionError, match=sign), visit(tmp_path / "page.html"):
        pass
