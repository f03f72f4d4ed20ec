"""TSP instances in TSPLIB and CSV files."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from neuhh.errors import InputError
from neuhh.problems.formats.blame import blaming
from neuhh.problems.formats.matrix import read_matrix
from neuhh.problems.formats.table import Table, format_table, is_number
from neuhh.problems.formats.tsplib import Document, is_tsplib
from neuhh.problems.geometry.distances import Distances
from neuhh.problems.geometry.places import (
    COORDINATE_PAIRS,
    PLACE_COLUMNS,
    table_distances,
    table_names,
    tsplib_distances,
)
from neuhh.problems.options import ReadOptions
from neuhh.problems.tsp.model import TSP
from neuhh.search.arrays import Integers

# Columns that state a constraint, which a plain tour would break.
_CONSTRAINTS = {
    "a demand": ("demand",),
    "a time window": (
        "ready time",
        "due time",
        "due date",
        "earliest",
        "latest",
        "time window",
        "tw start",
        "tw end",
        "window start",
        "window end",
        "deadline",
    ),
    "a precedence": ("precedence", "predecessor"),
}


class _Cities(NamedTuple):
    distances: Distances
    names: list[str] | None = None
    ids: Integers | None = None


def _read_tsplib(document: Document, rounding: str) -> _Cities:
    if (kind := document.word("TYPE", "TSP")) not in ("TSP", "ATSP"):
        raise InputError(f"TYPE {kind} is not supported as a tour problem; TSP and ATSP are")
    document.allow_only()
    return _Cities(tsplib_distances(document, rounding), ids=document.node_ids)


def _rows_repeat_header(table: Table) -> bool:
    """Tell a matrix whose cities are called X and Y from a table of coordinates."""
    header, *rows = table.body()
    return header.cells[1:] == [row.cells[0] for row in rows]


def _read_table(table: Table, rounding: str) -> _Cities:
    columns = table.columns({**PLACE_COLUMNS, **_CONSTRAINTS}, *COORDINATE_PAIRS)
    if columns is not None and not _rows_repeat_header(table):
        for constraint in _CONSTRAINTS:
            if constraint in columns:
                raise InputError(f"a column gives {constraint}, which a TSP does not model")
        return _Cities(table_distances(columns, rounding), table_names(columns))
    rows = table.body()
    width = max(len(row.cells) for row in rows)
    if len(rows) > width + 1 or (len(rows) > width and width == 2):
        if (
            width == 2
            and all(is_number(cell) for cell in rows[0].cells + rows[-1].cells[:1])
            and all(len(row.cells) == 2 for row in rows)
        ):
            lines = [row.line for row in rows]
            axes = [
                table.numbers([row.cells[at] for row in rows], lines, "xy"[at]) for at in (0, 1)
            ]
            return _Cities(Distances(np.column_stack(axes), rounding=rounding))
        raise InputError(
            f"{len(rows)} rows of {width} cells are not a square matrix, and no row has the "
            "headings x and y, or latitude and longitude"
        )
    matrix, labels = read_matrix(table, "distance")
    return _Cities(Distances(matrix=matrix, rounding=rounding), labels)


def read(path: Path, text: str, options: ReadOptions) -> TSP:
    """Return the instance in a TSPLIB file, or in a CSV file of coordinates or distances."""
    with blaming(path):
        options.allow_only("tsp", "cut", "rounding", "open", "start", "end")
        if is_tsplib(text):
            distances, names, ids = _read_tsplib(Document(text), options.rounding or "file")
        else:
            distances, names, ids = _read_table(Table(text), options.rounding or "exact")
        if (cut := options.cut) is not None:
            if not 1 <= cut <= distances.size:
                raise InputError(f"--cut must be from 1 to {distances.size}, not {cut}")
            distances = distances.subset(np.arange(cut))
            names, ids = names and names[:cut], None if ids is None else ids[:cut]
        return TSP(
            distances,
            names=names,
            ids=ids,
            name=path.stem,
            open=options.open,
            start=options.start,
            end=options.end,
        )


def format_instance(problem: TSP) -> tuple[str, str]:
    """Return a suffix and text that `read` turns into the same cities and distances.

    Whether the tour is open, and a rounding other than the format's own, are not stored.
    """
    distances, names = problem.distances, problem.names
    if distances.matrix is not None:
        rows = distances.matrix.tolist()
        if names:
            rows = [["", *names], *([name, *row] for name, row in zip(names, rows, strict=True))]
        return ".csv", format_table(rows)
    assert distances.coords is not None
    rows = [[int(v) if v.is_integer() else v for v in row] for row in distances.coords.tolist()]
    if distances.metric in ("EUCLIDEAN", "GREAT_CIRCLE"):
        axes = (
            "xyz"[: len(rows[0])] if distances.metric == "EUCLIDEAN" else ("latitude", "longitude")
        )
        if names:
            return ".csv", format_table(
                [["name", *axes], *([n, *r] for n, r in zip(names, rows, strict=True))]
            )
        return ".csv", format_table([axes, *rows])
    lines = [
        f"NAME : {problem.name}",
        "TYPE : TSP",
        f"DIMENSION : {problem.size}",
        f"EDGE_WEIGHT_TYPE : {distances.metric}",
        "NODE_COORD_SECTION",
        *(
            " ".join(map(str, [number, *row]))
            for number, row in zip(problem.ids, rows, strict=True)
        ),
    ]
    return ".tsp", "\n".join([*lines, "EOF", ""])
