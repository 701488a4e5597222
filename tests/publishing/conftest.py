import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

# Lists what MathJax refused, and text outside code that still looks like LaTeX.
RAW_LATEX = r"""() => {
  const found = [...document.querySelectorAll("[data-mjx-error]")].map(e => e.dataset.mjxError);
  const body = document.body.cloneNode(true);
  body.querySelectorAll("pre, code, script, style, mjx-container, .sig").forEach(e => e.remove());
  const latex = /.{0,30}(\\[A-Za-z([]|\$\$|\$[^\s$][^$\n]*[_^]).{0,30}/g;
  return found.concat(body.textContent.match(latex) ?? []);
}"""


@pytest.fixture(scope="module")
def visit():
    """Open a page from disk, typeset. Leaving fails on an error, a request or raw LaTeX."""
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    executable = next(found, None)
    assert executable, "These tests need chromium or google-chrome on the PATH. Install one."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=["--disable-gpu"])

        @contextmanager
        def visit(path, query=""):
            faults = []
            page = browser.new_page(viewport={"width": 1366, "height": 768}, offline=True)
            page.set_default_timeout(120_000)
            page.on("console", lambda note: note.type == "error" and faults.append(note.text))
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on(
                "request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url)
            )
            page.goto(path.as_uri() + query)
            page.evaluate("async () => { await window.MathJax?.startup?.promise }")
            try:
                yield page
                assert faults + page.evaluate(RAW_LATEX) == [], path.name
            finally:
                page.close()

        yield visit
        browser.close()
