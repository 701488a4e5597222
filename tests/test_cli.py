from importlib.metadata import version

import pytest

from fmtheory import chapters, cli


@pytest.fixture
def source(tmp_path, monkeypatch):
    source = tmp_path / "installed"
    (source / ".ipynb_checkpoints").mkdir(parents=True)
    for name in "00_a.ipynb", "01_b.ipynb", "02_c.ipynb", ".ipynb_checkpoints/00_a.ipynb":
        (source / name).write_text(name)
    monkeypatch.setattr(chapters, "CHAPTERS", source)
    return source


def test_copy_restores_what_is_missing_and_keeps_what_was_changed(source, tmp_path, capsys):
    work = tmp_path / "new folder" / "공부"
    assert cli.main(["copy", str(work)]) == 0
    assert "Copied 3 new files" in capsys.readouterr().out
    (work / "00_a.ipynb").write_text("my answers")
    (work / "01_b.ipynb").unlink()
    assert cli.main(["copy", str(work)]) == 0
    assert {path.name: path.read_text() for path in work.iterdir()} == {
        "00_a.ipynb": "my answers",
        "01_b.ipynb": "01_b.ipynb",
        "02_c.ipynb": "02_c.ipynb",
    }
    kept, copied, _ = capsys.readouterr().out.splitlines()
    assert kept.startswith(f"Kept your {work / '00_a.ipynb'}")
    assert copied.startswith("Copied 1 new file to")


def test_a_file_in_place_of_the_folder_gets_one_line(source, capsys):
    file = source / "00_a.ipynb"
    assert cli.main(["copy", str(file)]) == 1
    assert (
        capsys.readouterr().err == f"fmtheory: {file} is a file. Name a folder, new or existing.\n"
    )


@pytest.mark.parametrize("arguments", [[], ["copy"], ["cpoy", "work"], ["copy", "a", "b"]])
def test_a_mistake_gets_one_line(arguments, capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main(arguments)
    (line,) = capsys.readouterr().err.splitlines()
    assert line.endswith("--help.")


@pytest.mark.parametrize(
    ("option", "expected"), [("--help", "nbgrader course"), ("--version", version("fmtheory"))]
)
def test_help_and_version(option, expected, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main([option])
    assert expected in capsys.readouterr().out


def test_a_missing_extra_is_named(source, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cli, "find_spec", lambda name: None)
    assert cli.main(["copy", str(tmp_path / "work")]) == 0
    assert 'pip install ".[notebooks]"' in capsys.readouterr().out
    assert cli.main(["course", str(tmp_path / "course")]) == 1
    assert 'pip install ".[course]"' in capsys.readouterr().err
