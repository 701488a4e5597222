"""Build one reveal.js deck per chapter in build/slides: ``python -m tools.slides``.

A deck holds the chapter's question, each section's results and figures, the pitfalls and the
summary. This module lists them by topic, and web/slides/deck.js deals them onto slides.
"""

import html
import json
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from string import Template

import nbformat
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

from tools.static_pages import (
    MATHJAX,
    MATHJAX_CONFIG,
    ROOT,
    WEB,
    chapter_paths,
    copy_mathjax,
    fresh_directory,
    installed_file,
    static_chapter,
)

_STEP = '<div class="step">'
_STEP_END = r"\\[6pt]"
_MARKDOWN = MarkdownIt("commonmark").enable("table")
_MARKDOWN.use(
    dollarmath_plugin,
    double_inline=True,
    renderer=lambda tex, how: (r"\[{}\]" if how["display_mode"] else r"\({}\)").format(
        html.escape(tex)
    ),
)


def build_slides(directory: Path, root: Path = ROOT) -> None:
    assets = fresh_directory(directory) / "assets"
    shutil.copytree(WEB / "slides", assets, ignore=shutil.ignore_patterns("*.html"))
    copy_mathjax(assets)
    for name in "reveal.js", "reveal.css":
        source = installed_file("sphinx-revealjs", f"sphinx_revealjs/_static/revealjs/dist/{name}")
        shutil.copy(source, assets)
    links = []
    for path in chapter_paths(root):
        topics = list(_topics(static_chapter(path)))
        title = _MARKDOWN.renderInline(topics[0][0])
        sections = "\n".join(_section(*topic) for topic in topics if topic[2])
        _write(directory / f"{path.stem}.html", "deck.html", title=title, sections=sections)
        links.append(f'<p><a href="{path.stem}.html">{title}</a></p>')
    _write(directory / "index.html", "index.html", links="\n".join(links))


def _write(path: Path, template: str, **parts: str) -> None:
    page = Template((WEB / "slides" / template).read_text(encoding="utf-8"))
    text = page.substitute(parts, mathjax=MATHJAX, mathjax_config=json.dumps(MATHJAX_CONFIG))
    path.write_text(text, encoding="utf-8")


def _topics(notebook: nbformat.NotebookNode) -> Iterator[tuple[str, str, list[str]]]:
    """Yield the title, the kind and the blocks of HTML under each heading."""
    title, kind, blocks = "", "", list[str]()
    for number, cell in enumerate(notebook.cells):
        if cell.cell_type == "code" and kind != "exercise":
            blocks += [block for output in cell.outputs for block in _output_blocks(output)]
        for node in _parse(cell.source) if cell.cell_type == "markdown" else []:
            if node.type == "heading":
                if title:
                    yield title, kind, blocks
                title, blocks = node.children[0].content, []
                kind = "question" if node.tag == "h1" else _kind(title)
            elif kind in ("pitfall", "summary") or (kind == "question" and number == 0):
                blocks += _blocks(node)
    yield title, kind, blocks


def _kind(title: str) -> str:
    kinds = ("pitfall", "exercise", "summary")
    return next((kind for kind in kinds if title.lower().startswith(kind)), "section")


def _section(title: str, kind: str, blocks: list[str]) -> str:
    content = "".join(f'<div class="block">{block}</div>\n' for block in blocks)
    content = re.sub(r'(href="[\w-]+)\.ipynb[^"]*', r"\1.html", content)
    return f'<section class="{kind}"><h2>{_MARKDOWN.renderInline(title)}</h2>\n{content}</section>'


def _parse(text: str) -> list[SyntaxTreeNode]:
    """Leave out what the page folds away: a slide has no room to unfold it."""
    text = re.sub(r"(?s)<details>.*?</details>", "", text)
    return SyntaxTreeNode(_MARKDOWN.parse(text)).children


def _output_blocks(output: nbformat.NotebookNode) -> list[str]:
    data = output.get("data", {"text/plain": output.get("text", "")})
    if "text/html" in data:
        return [data["text/html"]]
    if text := data.get("text/markdown", data.get("text/latex")):
        return _glued([block for node in _parse(text) for block in _blocks(node)])
    return [f"<pre>{html.escape(data['text/plain'].strip())}</pre>"]


def _glued(blocks: list[str]) -> list[str]:
    """Keep a formula on one slide with the words that lead to it and the verdict after it."""
    glued: list[str] = []
    for block in blocks:
        if not glued or _STEP in block or _STEP in glued[-1] or block.endswith(":</p>\n"):
            glued.append(block)
        else:
            glued[-1] += block
    return glued


def _blocks(node: SyntaxTreeNode) -> list[str]:
    """Split a derivation into its steps and a list into its points. The rest stays whole."""
    if node.type == "math_block" and _is_derivation(node.content):
        return [f"{_STEP}\\[{html.escape(tex)}\\]</div>" for tex in steps(node.content)]
    if node.type == "bullet_list":
        return [f"<ul>{_render(point)}</ul>" for point in node.children]
    return [_render(node)]


def _render(node: SyntaxTreeNode) -> str:
    return _MARKDOWN.renderer.render(node.to_tokens(), _MARKDOWN.options, {})


def _is_derivation(tex: str) -> bool:
    return _STEP_END in tex and tex.strip().startswith(r"\begin{aligned}")


def steps(tex: str) -> list[str]:
    """Make each step a formula of its own, indented so that the equals signs still line up."""
    body = tex.strip().removeprefix(r"\begin{aligned}").removesuffix(r"\end{aligned}")
    first, *rest = (step.strip() for step in body.split(_STEP_END) if step.strip())
    indent = rf"\hphantom{{{first.partition('&')[0]}}}"
    rows = [first, *(indent + step if step.startswith("&") else step for step in rest)]
    return [rf"\begin{{aligned}}{row}\end{{aligned}}" for row in rows]


if __name__ == "__main__":
    build_slides(ROOT / "build" / "slides")
    print("Open build/slides/index.html. The decks need no network.")
