"""nbval passes silently on cleared cells, skip markers and wrong plots. These tests do not."""

import ast
import re
import tomllib

import pytest

from tests.chapters.pages import CHAPTERS, ROOT, code_cells, path_of

each_chapter = pytest.mark.parametrize("number", CHAPTERS)


def calls(source):
    return [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)]


def called(source):
    return {ast.unparse(call.func) for call in calls(source)}


def test_all_eleven_chapters_run_under_strict_nbval():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["pytest"]
    assert list(CHAPTERS) == list(range(11))
    assert "notebooks" in settings["ini_options"]["testpaths"]
    assert "--nbval" in settings["ini_options"]["addopts"].split()
    assert not re.search("lax|sanitize", settings["ini_options"]["addopts"])


@each_chapter
def test_every_cell_was_run_in_order_and_is_compared(number):
    cells = code_cells(number)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for cell in cells:
        assert set(cell.metadata.get("tags", [])) <= {"setup", "slider", "answer"}
        assert not re.search(r"NBVAL|PYTEST_VALIDATE|^\s*[!%]", cell.source, re.MULTILINE)
        if called(cell.source) & {"checked", "compare", "figure", "say", "show", "slider", "table"}:
            assert cell.outputs or ast.parse(cell.source).body[-1].name, cell.source
        for output in cell.outputs:
            assert output.output_type in ("display_data", "execute_result"), cell.source
            assert not re.search(
                r"^(np\.)?False_?$|\.\.\.,|0x[0-9a-f]{6}", output.data["text/plain"]
            )


@each_chapter
def test_figures_have_alt_text_and_their_data_is_asserted(number):
    drawing = [cell for cell in code_cells(number) if "figure" in called(cell.source)]
    assert drawing
    for cell in drawing:
        assert re.search(r"\bassert\b|\bchecked\(", cell.source), cell.source
    for cell in code_cells(number):
        assert ("slider" in called(cell.source)) == ("slider" in cell.metadata.get("tags", []))
        assert not re.search(r"\bplt\.|\binteract", cell.source.replace("interaction", ""))
        for output in cell.outputs:
            if "image/png" in output.data:
                assert len(output.metadata["image/png"]["alt"]) > 20


@each_chapter
def test_a_chapter_is_small_and_its_links_lead_somewhere(number):
    assert path_of(number).stat().st_size <= 600_000
    prose = "\n".join(
        cell.source for cell in CHAPTERS[number].cells if cell.cell_type == "markdown"
    )
    assert prose.startswith(f"# {number}. ")
    assert "\n## Summary" in prose
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
        assert link.endswith(".ipynb"), "only the chapters are copied to a learner's folder"
        assert (ROOT / "notebooks" / link).exists()


def test_every_reference_function_is_called_on_a_page_that_checks_it():
    defined = {
        f"{path.stem}.{node.name}"
        for path in (ROOT / "fmtheory" / "reference").glob("*.py")
        for node in ast.parse(path.read_text("utf-8")).body
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_")
    }
    cells = [called(cell.source) for number in CHAPTERS for cell in code_cells(number)]
    assert len(defined) > 30
    assert defined - set().union(*(c for c in cells if c & {"compare", "checked"})) == set()
