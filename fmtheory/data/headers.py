"""Where a table of ratings starts, and which of its columns is which."""

import re
from collections.abc import Sequence

from fmtheory.data.numerals import is_number
from fmtheory.data.tables import Row, Table, filled_width

MAX_TITLE_ROWS = 50
ROLES = ("user", "item", "rating")
_USERS = "user|customer|reviewer|member|student|person|rater|reader|viewer"
_ITEMS = "item|movie|film|book|product|song|track|game|joke|anime|business"
# For each role, its usual names from the surest to the vaguest: movieId goes before title.
_USUAL = (
    (f"({_USERS}|u)id", f"({_USERS})s?", f"({_USERS})?name"),
    (f"({_ITEMS}|i)id|isbn|asin", f"({_ITEMS})s?", f"({_ITEMS})?title|({_ITEMS})name"),
    (f"({_USERS}|{_ITEMS}|star|review|my)?(rating|score)s?|stars|rate|overall",),
)
_ASK = (
    "Name the user, item and rating columns with columns=['…', '…', '…'], or give their "
    "positions, as in columns=[0, 1, 2]. If each item has a column, pass layout='wide'."
)


def long_header(table: Table, columns: Sequence[str | int] | None) -> tuple[int, bool, list[int]]:
    """Find the table's first row, whether it is a header, and the three columns' positions."""
    top = table.rows[: MAX_TITLE_ROWS + 1]
    by_name = columns is None or any(isinstance(column, str) for column in columns)
    for at, row in enumerate(top if by_name else []):
        found = _usual_columns(row) if columns is None else _given_columns(row, columns)
        if all(found):
            positions = [matches[0] for matches in found]
            if max(map(len, found)) > 1 or len(set(positions)) < 3:
                raise table.error(at, f"the header {_show(row)} can be read in two ways. {_ASK}")
            _check_titles(table, at, positions)
            return at, True, positions

    positions = [0, 1, 2] if columns is None else [c for c in columns if not isinstance(c, str)]
    at = next((at for at, row in enumerate(top) if not _is_title(row)), 0)
    row = top[at]
    if len(positions) < 3 or max(positions) >= len(row):
        wanted = "a user, an item and a rating" if columns is None else f"columns={list(columns)}"
        raise table.error(
            at, f"{_show(row)} lacks {wanted}. {_ASK} If it is split wrongly, pass separator=."
        )
    is_header = not re.search(r"^$|^\W*\d", row[positions[2]])
    if columns is None and (is_header or not row[0] or any(_usual_columns(row[:2]))):
        raise table.error(at, f"{_show(row)} is neither a rating nor a usual header. {_ASK}")
    return at, is_header, positions


def wide_header(table: Table) -> int:
    """Find the row of item names: the widest one above the first row of ratings."""
    above = []
    for row in table.rows[: MAX_TITLE_ROWS + 1]:
        cells = [cell for cell in row[1:] if cell]
        if cells and all(map(is_number, cells)) and row[0] and not _usual_columns(row[:1])[0]:
            break
        above.append(filled_width(row))
    if max(above, default=0) < 2:
        raise table.error(
            len(above) % len(table.rows),
            "layout='wide' needs a row of item names above the ratings. Add one, with 'user' in "
            "its first cell. If the row is split wrongly, pass separator=.",
        )
    return above.index(max(above))


def _key(name: str) -> str:
    """Reduce 'User-ID' to 'userid', and 'Rating (1-5)' to 'rating'."""
    return re.sub(r"\([^()]*\)|\[[^\[\]]*\]|[\W_]", "", name.casefold())


def _usual_columns(row: Row) -> list[list[int]]:
    keys = [_key(cell) for cell in row]

    def matches(pattern: str) -> list[int]:
        return [at for at, key in enumerate(keys) if re.fullmatch(pattern, key)]

    return [next(filter(None, map(matches, patterns)), []) for patterns in _USUAL]


def _given_columns(row: Row, columns: Sequence[str | int]) -> list[list[int]]:
    def matches(column: str | int) -> list[int]:
        if not isinstance(column, str):
            return [column] if column < len(row) else []
        return [at for at, cell in enumerate(row) if cell.casefold() == column.strip().casefold()]

    return [matches(column) for column in columns]


def _is_title(row: Row) -> bool:
    """Without a header, only a comment or a short row with no number in it is passed over."""
    is_comment = row[0].startswith("# ") or row[0] == "#"
    return is_comment or (sum(map(bool, row)) < 3 and not any(map(is_number, row)))


def _check_titles(table: Table, header: int, positions: list[int]) -> None:
    for at, row in enumerate(table.rows[:header]):
        cells = [row[position] for position in positions if position < len(row)]
        same_shape = len(cells) == 3 and len(row) == len(table.rows[header])
        if same_shape and all(cells) and is_number(cells[2]):
            raise table.error(
                at, "this looks like a rating, but is above the header. Move it, or delete it."
            )


def _show(row: Row) -> str:
    return str([cell[:30] for cell in row[:8]] + ["…"] * (len(row) > 8))
