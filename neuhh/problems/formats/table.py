"""CSV as people save it: rows and named columns in, and safe cells out."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from neuhh.errors import InputError
from neuhh.problems.formats.limits import MAX_MATRIX_NODES, MAX_NODES, check_size
from neuhh.problems.formats.numbers import all_plain, decimal_marks, local_number, readings
from neuhh.search.arrays import Reals

Aliases = Mapping[str, Sequence[str]]
"""For each column, the headings that mean it, the best first. Case and punctuation are ignored."""

_SEPARATORS = "\t;|,"  # a tie goes to the earlier, since commas may be decimal marks
_SAMPLE_ROWS = 100
_MOST_CELLS = MAX_MATRIX_NODES + 10  # in a row, with its label and a margin
_TOTALS = ("total", "totals", "sum", "grandtotal")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


class Row(NamedTuple):
    line: int
    cells: list[str]


def _split(text: io.StringIO, separator: str, most: int | None = None) -> list[Row]:
    """Return the rows that hold something, without their trailing empty cells."""
    text.seek(0)
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    rows = []
    try:
        for cells in islice(filter(lambda row: "".join(row).strip(), reader), most):
            cells = list(map(str.strip, cells))
            while not cells[-1]:
                cells.pop()
            if most is None and len(cells) > _MOST_CELLS:  # the rest would take gigabytes
                raise InputError(
                    f"line {reader.line_num}: {len(cells):,} cells, "
                    f"but a matrix may have at most {MAX_MATRIX_NODES:,} nodes"
                )
            rows.append(Row(reader.line_num, cells))
    except csv.Error as error:
        if most is None:
            raise InputError(f"line {reader.line_num}: {error}; is a quote left open?") from None
    return rows


def _separator(text: io.StringIO) -> str:
    """Return the separator that splits the most rows, or a space if none splits half of them."""
    samples = {each: _split(text, each, _SAMPLE_ROWS) for each in _SEPARATORS}
    split = {each: sum(len(row.cells) > 1 for row in rows) for each, rows in samples.items()}
    # Titles may hold commas, so a rarer separator that splits the last row wins with fewer rows.
    for each, rows in samples.items():
        if rows and len(rows[-1].cells) > 1 and 2 * split[each] >= max(split.values()):
            return each
    best = max(split, key=split.__getitem__)
    return best if 2 * split[best] >= len(samples[best]) else " "


def _heading(cell: str) -> str:
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", cell.casefold())


def cell_text(cell: str) -> str:
    """Undo the guard that `format_table` puts on formulas."""
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA_STARTS) else cell


def is_number(cell: str) -> bool:
    """Return True if the cell is a number in some local style."""
    return bool(readings(cell))


class Table:
    """The cells of a CSV file, whatever its separator. Blank rows and margins are dropped."""

    def __init__(self, text: str) -> None:
        lines = io.StringIO(text, newline="")
        self.separator = _separator(lines)
        self.rows = _split(lines, self.separator)
        if not self.rows:
            raise InputError("the file is empty")
        while not any(row.cells[0] for row in self.rows):
            self.rows = [Row(line, cells[1:]) for line, cells in self.rows]

    @cached_property
    def _marks(self) -> set[str]:
        found = decimal_marks(row.cells for row in self.rows)
        # Semicolons come from the countries where 1.234 is over a thousand.
        return found or (set() if self.separator == ";" or self._has_commas else {"."})

    @cached_property
    def _has_commas(self) -> bool:
        rows = (row.cells for row in self.rows if "," in "".join(row.cells))
        return any("," in cell and is_number(cell) for cells in rows for cell in cells)

    def _quick_numbers(self, cells: Sequence[str]) -> Reals | None:
        """Read cells all at once, where they are sure to have no thousands separators."""
        text = "".join(cells)
        if "," in text:
            decimal_commas = "." not in text and self._marks == {","}
            return all_plain([cell.replace(",", ".") for cell in cells]) if decimal_commas else None
        plain_csv = self.separator == "," and not self._has_commas
        return all_plain(cells) if "." not in text or plain_csv or self._marks == {"."} else None

    def numbers(
        self, cells: Sequence[str], lines: Iterable[int], what: str, bound: float = math.inf
    ) -> Reals:
        """Read cells as finite numbers. `bound`, the largest that makes sense, settles 1,234."""
        values = self._quick_numbers(cells)
        if values is None:
            pairs = zip(cells, lines, strict=False)
            values = np.array([local_number(c, self._marks, at, what, bound) for c, at in pairs])
        return values

    def columns(self, aliases: Aliases, *required: Sequence[str]) -> "Columns | None":
        """Return what lies under the first row that has all the headings of one `required` set."""
        spellings = {key: [_heading(name) for name in names] for key, names in aliases.items()}
        for index, (line, cells) in enumerate(self.rows[:_SAMPLE_ROWS]):
            headings = [_heading(cell) for cell in cells]
            found = {
                key: next(name for name in names if name in headings)
                for key, names in spellings.items()
                if not set(names).isdisjoint(headings)
            }
            if any(found.keys() >= set(keys) for keys in required):
                for name in found.values():
                    if headings.count(name) > 1:
                        raise InputError(f"line {line}: two columns are headed {name!r}")
                body = [row for row in self.rows[index + 1 :] if row.cells != cells]
                positions = {key: headings.index(name) for key, name in found.items()}
                return Columns(self, cells, positions, body)
        return None

    def body(self) -> list[Row]:
        """Return the rows after any titles, which are rows with one cell above wider ones."""
        wide = (index for index, row in enumerate(self.rows) if len(row.cells) > 1)
        rows = self.rows[next(wide, len(self.rows) - 1) :]
        usual = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
        while len(rows[0].cells) < usual - 1 and not all(map(is_number, rows[0].cells)):
            rows = rows[1:]
        return rows


class Columns:
    """The rows under a header, by column."""

    def __init__(
        self, table: Table, header: Sequence[str], positions: Mapping[str, int], rows: list[Row]
    ) -> None:
        check_size(len(rows), MAX_NODES, "the table")
        for line, cells in rows:
            if len(cells) > len(header):
                raise InputError(
                    f"line {line}: {len(cells)} cells under {len(header)} headings; "
                    f"quote any cell that holds {table.separator!r}"
                )
        if len(rows) > 1 and _heading(label := next(filter(None, rows[-1].cells))) in _TOTALS:
            raise InputError(
                f"line {rows[-1].line}: {label!r} looks like a row of totals; remove it"
            )
        self._table, self._positions, self._rows = table, positions, rows
        self.lines = [row.line for row in rows]
        # The headings that no alias claims.
        self.others = [cell for at, cell in enumerate(header) if at not in positions.values()]

    def __contains__(self, key: str) -> bool:
        return key in self._positions

    def __len__(self) -> int:
        return len(self._rows)

    def texts(self, key: str) -> list[str]:
        """Return a column's cells."""
        at = self._positions[key]
        return [cell_text(cells[at]) if at < len(cells) else "" for _, cells in self._rows]

    def numbers(self, key: str, blank: float | None = None, bound: float = math.inf) -> Reals:
        """Return a column of finite numbers; an empty cell is an error unless `blank` is given."""
        cells = self.texts(key)
        filled = cells if blank is None else [cell or "0" for cell in cells]
        values = self._table.numbers(filled, self.lines, key, bound)
        values[[not cell for cell in cells]] = blank
        return values


def format_table(rows: Iterable[Iterable[object]]) -> str:
    """Return CSV text. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [f"'{c}" if isinstance(c, str) and c.startswith(_FORMULA_STARTS) else c for c in row]
        for row in rows
    )
    return text.getvalue()
