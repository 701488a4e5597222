"""From a text file or a workbook to rows of text, each with the line that it came from."""

import csv
import io
import unicodedata
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import openpyxl
from openpyxl.worksheet.worksheet import Worksheet

from fmtheory.data.numerals import is_number

MAX_BYTES = 300_000_000
SEPARATORS = ("\t", "::", ";", ",", "|", " ")  # The earlier ones are rarer inside a cell.

Row = tuple[str, ...]


@dataclass
class Table:
    """The rows of a file that are not blank. Cells are text, without surrounding spaces."""

    path: Path
    rows: list[Row]
    lines: list[int]
    separator: str | None

    def error(self, row: int, problem: str) -> ValueError:
        place = "row" if self.separator is None else "line"
        return ValueError(f"{self.path}, {place} {self.lines[row]}: {problem}")


def filled_width(row: Row) -> int:
    """Count the cells up to the last one that is not blank."""
    return max((at + 1 for at, cell in enumerate(row) if cell), default=0)


def check_size(path: Path, n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise ValueError(
            f"{path} holds {n_bytes / 1e6:,.0f} MB, and the limit is {MAX_BYTES / 1e6:,.0f} MB. "
            "Read a part of it."
        )


def read_table(path: Path, encoding: str, separator: str | None, sheet: str | None) -> Table:
    check_size(path, path.stat().st_size)
    if path.suffix.lower() in {".xls", ".ods", ".numbers", ".zip", ".gz", ".parquet", ".json"}:
        raise ValueError(f"{path} is not a text table. Unpack it, or save it as .csv or .xlsx.")
    if path.suffix.lower() in {".xlsx", ".xlsm"}:
        separator, numbered = None, _sheet_rows(path, sheet)
    else:
        text = _decode(path, encoding)
        separator = separator or _find_separator(path, text[:100_000])
        numbered = _text_rows(path, text, separator, strict=True)
    table = Table(path, [], [], separator)
    for line, row in numbered:
        table.lines.append(line)
        table.rows.append(row)
    if not table.rows:
        raise ValueError(f"{path} is empty. It should hold a user, an item and a rating per row.")
    margin = min(next(at for at, cell in enumerate(row) if cell) for row in table.rows)
    table.rows = [row[margin:] for row in table.rows]
    return table


def _decode(path: Path, encoding: str) -> str:
    remedy = (
        "Save it as UTF-8, or name its encoding: encoding='cp1252' (Western Windows), "
        "'latin-1', 'cp949' (Korean), 'gb18030' (Chinese) or 'utf-16' (Excel's Unicode text)."
    )
    try:
        text = path.read_text(encoding=encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"{path}, line {line}: this is not {encoding} text. {remedy}") from None
    if "\0" in text:
        raise ValueError(f"{path} holds zero bytes, so it is not {encoding} text. {remedy}")
    return unicodedata.normalize("NFC", text)  # So that both ways to store "é" are one id.


def _find_separator(path: Path, sample: str) -> str:
    """Take the first separator that makes the opening rows look like ratings."""

    def score(separator: str) -> int:
        rows = [row for _, row in islice(_text_rows(path, sample, separator), 200)]
        return sum(min(len(row) - 1, 2) ** 2 * (1 + 2 * any(map(is_number, row))) for row in rows)

    scores = {separator: score(separator) for separator in SEPARATORS}
    return next(name for name in SEPARATORS if 2 * scores[name] >= max(scores.values()))


def _text_rows(
    path: Path, text: str, separator: str, strict: bool = False
) -> Iterator[tuple[int, Row]]:
    if separator == " ":
        text = text.replace("\t", " ")
    elif len(separator) > 1:
        text, separator = text.replace(separator, "\x1f"), "\x1f"
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            row = tuple(map(str.strip, cells))
            if any(row):
                yield line, row[: filled_width(row)] if separator == " " else row
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"{path}, line {line}: a cell does not end where it should ({error}). "
            'Close its quotation mark, and write a " inside a quoted cell as "".'
        ) from None


def _sheet_rows(path: Path, sheet: str | None) -> Iterator[tuple[int, Row]]:
    with path.open("rb") as file:
        try:
            check_size(path, sum(part.file_size for part in zipfile.ZipFile(file).infolist()))
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        except (zipfile.BadZipFile, KeyError):
            raise ValueError(
                f"{path} is not an Excel workbook, or has a password. Save it as .xlsx or .csv."
            ) from None
        for page in book.worksheets:
            page.reset_dimensions()  # Some programs record a size that leaves rows out.
        names = [page.title for page in book.worksheets]
        chosen = [name for name in names if name == sheet or (not sheet and _is_table(book[name]))]
        if len(chosen) != 1 and (sheet or len(names) > 1):
            raise ValueError(f"{path} has the sheets {names}. Choose one with sheet='its name'.")
        for line, cells in enumerate(book[(chosen or names)[0]].values, start=1):
            texts = ("" if cell is None else str(cell).strip() for cell in cells)
            row = tuple(unicodedata.normalize("NFC", text) for text in texts)
            if any(row):
                yield line, row


def _is_table(page: Worksheet) -> bool:
    """A sheet that is empty, or has only lines of notes, is not a table."""
    return any(sum(cell is not None for cell in row) > 1 for row in page.values)
