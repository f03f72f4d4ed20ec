"""A square matrix in a CSV table, with or without labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neuhh.errors import InputError
from neuhh.problems.formats.limits import MAX_MATRIX_NODES, check_size
from neuhh.problems.formats.table import Row, Table, cell_text, is_number
from neuhh.search.arrays import Reals

_NO_DISTANCE = ("", "-", "\u2013", "\u2014", "x", "inf", "nan", "n/a")  # seen on diagonals


class Matrix(NamedTuple):
    values: Reals
    labels: list[str] | None


def read_matrix(table: Table, what: str = "value") -> Matrix:
    """Return a square matrix that may have labels above it, to its left, or both.

    With labels on both sides, columns are put in the order of the rows. A blank or a dash on
    the diagonal is 0.
    """
    rows = table.body()
    check_size(max(len(rows) - 1, 1), MAX_MATRIX_NODES, "a matrix")
    above, left = _label_sides(rows)
    header, rows = (rows[0], rows[1:]) if above else (None, rows)
    size, values = len(rows), []
    labels = [cell_text(row.cells[0]) for row in rows] if left else None
    order = list(range(size))
    if header:
        names = [cell_text(cell) for cell in header.cells]
        names = names[1:] if left and len(names) == size + 1 else names
        if len(names) != size:
            raise InputError(f"line {header.line}: {len(names)} labels for {size} matrix rows")
        labels = labels or names
        order = _column_order(labels, names, header.line)
    for index, (line, cells) in enumerate(rows):
        cells = cells[left:]
        if len(cells) == size - 1 == order[index]:
            cells = [*cells, ""]
        if len(cells) != size:
            raise InputError(
                f"line {line}: a square matrix of {size} rows needs {size} values in each, "
                f"but this row has {len(cells)}"
            )
        cells = list(map(cells.__getitem__, order))
        if cells[index].casefold() in _NO_DISTANCE:
            cells[index] = "0"
        values.append(table.numbers(cells, [line] * size, what))
    return Matrix(np.array(values), labels)


def _label_sides(rows: Sequence[Row]) -> tuple[bool, bool]:
    """Return whether a matrix has a row of labels, and whether it has a column of them."""

    def is_label(cell: str) -> bool:
        return not is_number(cell) and cell.casefold() not in _NO_DISTANCE

    top, side = rows[0].cells, [row.cells[0] for row in rows[1:]]
    if not side:
        return False, len(top) == 2 and is_label(top[0])
    width = max(len(row.cells) for row in rows[1:])
    left = all(map(is_label, side)) or 2 * sum(map(is_label, side)) > len(side)
    above = 2 * sum(map(is_label, top[1:])) >= max(len(top) - 1, 1)
    if left or above:
        return above or width == len(rows), left or width == len(rows)
    # Labels that are numbers: the shape tells, or both sides count the same nodes under a corner.
    counts_up = side == [str(number + (side[0] != "0")) for number in range(len(side))]
    if width == len(rows) and len(set(side)) == len(side) and top[1:] == side:
        both = is_label(top[0]) or (not top[0] and (counts_up or rows[1].cells[1:2] == ["0"]))
        return both, both
    if width == len(rows) - 1:
        return top == [str(number + (top[0] != "0")) for number in range(width)], False
    first = [top[0], *side]
    return False, width == len(rows) + 1 and first == [
        str(number + (top[0] != "0")) for number in range(len(rows))
    ]


def _column_order(labels: list[str], names: list[str], line: int) -> list[int]:
    """Return the column of each row's label; labels of another kind are matched by position."""
    rows, columns = ([label.casefold() for label in side] for side in (labels, names))
    if rows == columns or set(rows).isdisjoint(columns):
        return list(range(len(rows)))
    position = {name: index for index, name in enumerate(columns)}
    for label, key in zip(labels, rows, strict=True):
        if key not in position or rows.count(key) > 1:
            raise InputError(f"line {line}: row {label[:40]!r} does not match exactly one column")
    return [position[key] for key in rows]
