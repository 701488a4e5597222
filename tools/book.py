"""Build the web book in build/book: ``python -m tools.book``. Any warning fails the build."""

import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from sphinx.cmd.build import build_main

from tools.api_reference import api_reference
from tools.static_pages import (
    ROOT,
    WEB,
    chapter_paths,
    copy_mathjax,
    fresh_directory,
    static_chapter,
)

# Laid out as in the repository, so that relative links work in both.
_COPIED = ["README.md", "LICENSE", "Makefile", "docs", "fmtheory", "tests", "tools", "benchmarks"]
_SLIDER_NOTE = (
    '<p class="slider-note">In JupyterLab, this figure has controls that you can move.</p>'
)


def build_book(directory: Path, root: Path = ROOT) -> int:
    """Write the site into `directory`, and return Sphinx's exit status."""
    with TemporaryDirectory() as scratch:
        source = Path(scratch) / "source"
        _stage(source, root)
        arguments = ["--quiet", "--fail-on-warning", "--doctree-dir", f"{scratch}/doctrees"]
        return build_main([*arguments, str(source), str(fresh_directory(directory))])


def _stage(source: Path, root: Path) -> None:
    shutil.copytree(WEB / "book", source)
    copy_mathjax(source / "static")
    for name in _COPIED:
        if (root / name).is_dir():
            shutil.copytree(
                root / name, source / name, ignore=shutil.ignore_patterns("__pycache__")
            )
        elif (root / name).is_file():
            shutil.copy(root / name, source)
    (source / "notebooks").mkdir()
    for path in chapter_paths(root):
        nbformat.write(_page(path), source / "notebooks" / path.name)
    (source / "docs" / "api.md").write_text(api_reference(), encoding="utf-8")


def _page(path: Path) -> nbformat.NotebookNode:
    """Fold away the code that only sets up or draws, and what needs a kernel to make sense."""
    notebook = static_chapter(path)
    for cell in notebook.cells:
        tags = cell.metadata.setdefault("tags", [])
        if cell.cell_type == "markdown":
            # Markdown inside an HTML block is read only after a blank line.
            cell.source = re.sub(r"(</summary>)|(?=</details>)", r"\1\n\n", cell.source)
            continue
        figures = [
            output.data
            for output in cell.get("outputs", [])
            if output.get("data", {}).get("text/html", "").startswith("<img")
        ]
        if figures and "slider" in tags:
            figures[-1]["text/html"] += _SLIDER_NOTE
        if figures or "setup" in tags:
            tags.append("hide-input")
        if "answer" in tags:
            cell.outputs = []
    return notebook


if __name__ == "__main__":
    status = build_book(ROOT / "build" / "book")
    print("The book has the warnings above." if status else "Open build/book/index.html.")
    sys.exit(status)
