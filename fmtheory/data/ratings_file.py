"""Read the reader's own ratings, or say exactly why they cannot be read."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from fmtheory.data.headers import ROLES, long_header, wide_header
from fmtheory.data.numerals import first_ambiguous, to_number
from fmtheory.data.tables import Table, filled_width, read_table


def read_ratings(
    path: str | PathLike[str],
    *,
    columns: Sequence[str | int] | None = None,
    layout: str = "long",
    missing: float | str | Sequence[float | str] = (),
    encoding: str = "utf-8",
    separator: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a text table or an .xlsx file of up to 300 MB.

    The result has ``user`` and ``item`` as text, ``rating`` as float, and then any other columns
    as text. The separator, the header and a title above it are found from the file. Without a
    header the columns are user, item, rating. A blank rating means "not rated".

    Parameters
    ----------
    columns : the user, item and rating columns, as names or as positions from 0.
    layout : ``"wide"`` for users down, items across.
    missing : other ways in which the file says "not rated", such as 0, 99 or ``"NA"``.
    encoding : the encoding of a text file. It is never guessed.
    separator : the separator, if it is an unusual one or is found wrongly.
    decimal : ``"."`` or ``","``, if a rating such as 1,234 could be read in two ways.
    sheet : the sheet's name, if a workbook has several.
    """
    _check_arguments(columns, layout, decimal)
    table = read_table(Path(path).expanduser(), encoding, separator, sheet)
    cells = _wide(table) if layout == "wide" else _long(table, columns)
    markers = [str(marker).strip() for marker in np.atleast_1d(np.array(missing, dtype=object))]
    cells["rating"] = _to_ratings(table, cells["rating"], markers, decimal)
    ratings = cells.dropna(subset="rating")
    if ratings.empty:
        raise ValueError(f"{path} has no ratings: its rating cells are absent, blank or missing=.")
    for role in "user", "item":
        blank = ratings.index[ratings[role] == ""]
        if len(blank):
            raise table.error(blank[0], f"a rating has no {role}. Fill it in, or delete the row.")
    return ratings.reset_index(drop=True)


def _check_arguments(columns: Sequence[str | int] | None, layout: str, decimal: str | None) -> None:
    if layout not in ("long", "wide"):
        raise ValueError(f"layout must be 'long' or 'wide', not {layout!r}.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', not {decimal!r}.")
    if columns is None:
        return
    if layout == "wide":
        raise ValueError("With layout='wide' the first column holds the users. Leave out columns=.")
    valid = [
        c for c in columns if isinstance(c, str) or (np.issubdtype(type(c), np.integer) and c >= 0)
    ]
    if isinstance(columns, str) or len(columns) != 3 or len(set(valid)) != 3:
        raise ValueError(
            "columns must list three different names or positions (from 0), for the user, "
            f"the item and the rating, not {columns!r}."
        )


def _long(table: Table, columns: Sequence[str | int] | None) -> pd.DataFrame:
    """Return one row of text per rating, indexed by its place in the table."""
    first, has_header, positions = long_header(table, columns)
    top = table.rows[first]
    width = max(filled_width(top) if has_header else len(top), max(positions) + 1)
    body = [at for at in range(first, len(table.rows)) if not has_header or table.rows[at] != top]
    if table.separator is not None:  # A workbook's cells cannot slip sideways.
        _check_widths(table, first, body, width, may_be_short=False)
    names = dict(zip(positions, ROLES, strict=True))
    taken = {"", *ROLES}
    for at in sorted(set(range(width)) - set(positions)):
        name = top[at] if has_header and at < len(top) else ""
        names[at] = f"{name or 'column'}_{at}" if name in taken else name
        taken.add(names[at])
    rows = [table.rows[at] for at in body]
    cells = {name: [row[at] if at < len(row) else "" for row in rows] for at, name in names.items()}
    return pd.DataFrame(cells, index=body, dtype=str)


def _wide(table: Table) -> pd.DataFrame:
    first = wide_header(table)
    items = table.rows[first]
    body = range(first + 1, len(table.rows))
    for at, name in (first, items[filled_width(items) - 1]), (-1, table.rows[-1][0]):
        if name.casefold().rstrip(":") in {
            "total",
            "totals",
            "grand total",
            "sum",
            "average",
            "mean",
        }:
            raise table.error(
                at, f"{name!r} looks like a summary. Delete it, or rename it if it holds ratings."
            )
    _check_widths(table, first, body, filled_width(items), may_be_short=table.separator != " ")
    cells = [
        (at, table.rows[at][0], item, rating)
        for at in body
        for item, rating in zip(items[1:], table.rows[at][1:], strict=False)
        if rating
    ]
    return pd.DataFrame(cells, columns=["at", *ROLES]).set_index("at")


def _check_widths(
    table: Table, first: int, body: Sequence[int], width: int, may_be_short: bool
) -> None:
    for at in body:
        row = table.rows[at]
        if table.separator is None and any(row[width:]):
            raise table.error(at, "a cell has no item name above it. Add the name, or clear it.")
        if any(row[width:]) or (len(row) < width and not may_be_short):
            raise table.error(
                at,
                f"this has {len(row)} cells, but line {table.lines[first]} has {width}. Put "
                'quotation marks round a cell that holds the separator ("Up, again" or "3,5"), '
                "keep the separators of blank cells, and delete notes below the header. "
                f"If {table.separator!r} is not the separator, pass separator=.",
            )


def _to_ratings(
    table: Table, texts: pd.Series, markers: list[str], decimal: str | None
) -> pd.Series:
    def error(text: str, problem: str) -> ValueError:
        return table.error(texts.index[texts == text][0], f"the rating {text[:30]!r} {problem}")

    unrated_words = {"", *(marker.casefold() for marker in markers)}
    unrated_numbers = {to_number(marker) for marker in markers}
    distinct = [text for text in texts.unique() if text.casefold() not in unrated_words]
    if decimal is None and (text := first_ambiguous(distinct)):
        raise error(text, "may have a mark between its thousands. Pass decimal='.' or decimal=','.")
    numbers = {}
    for text in distinct:
        number = to_number(text, decimal)
        if number is None:
            remedy = f"Correct it, or pass missing={text[:30]!r} if it means 'not rated'"
            raise error(text, f"is not a number. {remedy}, or columns= if the column is wrong.")
        if number not in unrated_numbers:
            numbers[text] = number
    return texts.map(numbers).astype(float)
