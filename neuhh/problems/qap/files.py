"""QAP instance files: QAPLIB's `.dat`, and a pair of CSV matrices."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from neuhh.errors import InputError
from neuhh.problems.formats.blame import blaming
from neuhh.problems.formats.limits import check_size
from neuhh.problems.formats.matrix import Matrix, read_matrix
from neuhh.problems.formats.numbers import all_plain, plain_numbers
from neuhh.problems.formats.table import Table
from neuhh.problems.options import ReadOptions
from neuhh.problems.qap.model import MAX_SIZE, QAP
from neuhh.search.arrays import Numbers
from neuhh.storage import read_text


def _numbers(lines: list[str]) -> Numbers:
    words = " ".join(lines).split()
    with suppress(ValueError, OverflowError):
        return np.array(words, np.int64)
    values = all_plain(words)
    if values is None:
        rows = (plain_numbers(line.split(), at, "entry") for at, line in enumerate(lines, 1))
        values = np.array([value for row in rows for value in row])
    return values


def _parse(text: str) -> Numbers:
    lines = text.splitlines()
    header = next((line.split() for line in lines if line.strip()), None)
    if header is None:
        raise InputError("the file is empty")
    if not header[0].isdecimal() or len(header[0]) > 20:
        raise InputError(f"a QAPLIB file starts with its size, not {header[0][:40]!r}")
    size = int(header[0])
    check_size(size, MAX_SIZE, "a QAP")
    # Some files put a second number, such as the optimum, beside the size.
    values, needed = _numbers(lines)[2 if len(header) == 2 else 1 :], 2 * size**2
    if len(values) != needed:
        short = len(values) < needed
        raise InputError(
            f"too {'few' if short else 'many'} matrix values: n = {size} needs {needed}, "
            f"found {len(values)}; {'the file may be cut short' if short else 'is the size right?'}"
        )
    return values.reshape(2, size, size)


def _shaped(problem: QAP, options: ReadOptions) -> QAP:
    options.allow_only("qap", "cut")
    return problem if options.cut is None else problem.cut(options.cut)


def read(path: Path, text: str, options: ReadOptions) -> QAP:
    """Read a QAPLIB file: the size, then two matrices, with line breaks anywhere."""
    with blaming(path):
        return _shaped(QAP(*_parse(text), name=path.stem), options)


def _csv_matrix(path: Path, what: str) -> Matrix:
    text = read_text(path)
    with blaming(path):
        return read_matrix(Table(text), what)


def read_matrices(flows: Path, distances: Path, options: ReadOptions) -> QAP:
    """Read two CSV matrices; their labels, if any, name the facilities and the locations."""
    first, second = _csv_matrix(flows, "flow"), _csv_matrix(distances, "distance")
    problem = QAP(
        first.values,
        second.values,
        name=flows.stem,
        facilities=first.labels,
        locations=second.labels,
    )
    return _shaped(problem, options)


def format_instance(problem: QAP) -> tuple[str, str]:
    """Return the suffix and text of a QAPLIB file."""
    blocks = (
        "\n".join(" ".join(map(str, row)) for row in matrix.tolist())
        for matrix in (problem.flows, problem.distances)
    )
    return ".dat", "\n\n".join([str(problem.size), *blocks]) + "\n"
