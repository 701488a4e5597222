import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tools.slides import build_slides, steps
from tools.static_pages import chapter_paths

# Show each slide in turn, and list what sticks out of it or had to shrink past reading.
OVERFLOWS = """() => Reveal.getSlides().flatMap((slide, at) => {
  Reveal.slide(at, 0, 99);
  const edge = slide.getBoundingClientRect();
  const parts = slide.querySelectorAll("h2, .block, img, table, pre, mjx-container > svg");
  return [...parts].filter(part => {
    const own = part.getBoundingClientRect();
    const outside = own.bottom > edge.bottom || own.right > edge.right || own.left < edge.left;
    return outside || own.width === 0 || Number(part.style.zoom || 1) < 0.6;
  }).map(part => `slide ${at + 1}: ${part.textContent.slice(0, 60)}`);
})"""
READY = "window.Reveal?.isReady()"


@pytest.fixture(scope="module")
def decks(tmp_path_factory):
    directory = tmp_path_factory.mktemp("site") / "slides"
    build_slides(directory)
    return directory


@pytest.mark.parametrize("path", chapter_paths(), ids=lambda path: path.stem)
def test_a_deck_has_its_chapters_parts_and_no_slide_overflows(decks, visit, path):
    cells = nbformat.read(path, 4).cells
    cells = cells[: next((at for at, c in enumerate(cells) if "## Exercises" in c.source), None)]
    data = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    assert f'href="{path.stem}.html"' in (decks / "index.html").read_text(encoding="utf-8")
    with visit(decks / f"{path.stem}.html") as page:
        page.wait_for_function(READY)
        assert page.evaluate(OVERFLOWS) == []
        assert "?" in page.locator(".question").first.text_content()
        assert page.locator("img.figure").count() == sum("image/png" in entry for entry in data)
        pitfalls = set(page.locator(".pitfall h2").all_text_contents())
        assert len(pitfalls) == sum(cell.source.count("### Pitfall") for cell in cells)
        breaks = sum(entry.get("text/markdown", "").count(r"\\[6pt]") for entry in data)
        assert page.locator(".block:not(.carried) .step").count() >= breaks
        assert page.locator("details, .exercise").count() == 0


def test_a_long_derivation_comes_a_line_at_a_time_and_runs_on(tmp_path, visit):
    rows = " \\\\[6pt]\n".join(rf"&= \sum_{{i=1}}^n x_i + {k} \\ &\text{{why}}" for k in range(12))
    text = f"$$\n\\begin{{aligned}}\ny {rows}\n\\end{{aligned}}\n$$"
    derivation = new_code_cell(outputs=[new_output("display_data", {"text/markdown": text})])
    flood = new_code_cell(outputs=[new_output("stream", text="line\n" * 200)])
    cells = [new_markdown_cell("# 1. T\n\nWhy?\n\n## Long"), derivation, flood]
    (tmp_path / "notebooks").mkdir()
    nbformat.write(new_notebook(cells=cells), tmp_path / "notebooks" / "01_t.ipynb")
    build_slides(tmp_path / "slides", tmp_path)
    with visit(tmp_path / "slides" / "01_t.html") as page:
        page.wait_for_function(READY)
        shown = page.locator(".present > .block:is(.visible, :not(.fragment, .carried)) .step")
        counts = []
        for _ in range(12):
            page.keyboard.press("Space")
            counts.append(shown.count())
        per_slide = max(counts)
        assert 2 <= per_slide < 12
        assert counts[: per_slide + 1] == [*range(1, per_slide + 1), 1]
        assert page.locator(".present .carried").count() == 1
        overflows = page.evaluate(OVERFLOWS)
        assert overflows and all("line" in overflow for overflow in overflows)


def test_later_steps_are_indented_by_the_left_side():
    assert steps(r"\begin{aligned} y &= a \\ &r \\[6pt] &= b \end{aligned}") == [
        r"\begin{aligned}y &= a \\ &r\end{aligned}",
        r"\begin{aligned}\hphantom{y }&= b\end{aligned}",
    ]
