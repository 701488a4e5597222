"""The README shows real output and working code, and every link in the docs leads somewhere."""

import re

from tests.chapters.pages import ROOT, code_cells

README = (ROOT / "README.md").read_text("utf-8")


def block(language):
    return re.search(rf"```{language}\n(.*?)\n```", README, re.DOTALL)[1]


def test_the_derivation_is_the_output_of_chapter_3():
    outputs = [output.data for cell in code_cells(3) for output in cell.outputs]
    assert any(block("math") in data.get("text/markdown", "") for data in outputs)


def test_the_example_runs():
    names = {}
    exec(block("python"), names)
    assert names["intervals"].shape == (5000, 2)


def test_links_lead_to_files():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        prose = re.sub(r"\$\$.*?\$\$|```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
            assert (page.parent / link).exists(), (page.name, link)
