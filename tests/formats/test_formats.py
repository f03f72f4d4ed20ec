"""The CSV and TSPLIB readers and the distance rules, on cases worked by hand."""

import numpy as np
import pytest

from neuhh.errors import InputError
from neuhh.problems.formats.matrix import read_matrix
from neuhh.problems.formats.table import Table, format_table
from neuhh.problems.formats.tsplib import Document
from neuhh.problems.geometry.distances import Distances

COLUMNS = {"name": ["name"], "x": ["x"], "y": ["y"]}


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y\nA b,1.5,2000\nC,-3,4.25",
        "Name;X;Y\nA b;1,5;2.000\nC;-3;4,25\n;;\n",
        'Stops, May 3\n\nNAME\tX (km)\tY (km)\n"A b"\t1.5\t2,000\n\nC\t-3\t4.25\n',
        "sep=|\ny|note|x|name\n2 000|far|1.5|A b\n4.25||\u22123|C\n",
        ',,,\n,name, x, y\n,A b,"1,5",2e3\n,C,-3,"4,25"\n',
    ],
)
def test_columns_as_people_save_them(text):
    columns = Table(text).columns(COLUMNS, "xy")
    assert columns.texts("name") == ["A b", "C"]
    assert [columns.numbers(axis).tolist() for axis in "xy"] == [[1.5, -3], [2000, 4.25]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x;y\n1,234;5\n", "line 2: x '1,234' could be 1.234 or 1234"),
        ("x,y\n1,5,2,5\n", "line 2: 4 cells under 2 headings"),
        ("x,y\n\n1_0,2\n", "line 3: x '1_0' is not a number"),
        ("name,x,y\nA,1,2\nTotal,1,2\n", "line 3: .Total. looks like a row of totals"),
        ("x,y,X\n1,2,3\n", "two columns"),
    ],
)
def test_doubtful_cells_are_named(text, cause):
    with pytest.raises(InputError, match=cause):
        Table(text).columns(COLUMNS, "xy").numbers("x")


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("0,1,2\n3,0,4\n5,6,0", None),
        ("Distances\n0  1 2\n3 0  4\n5 6 0", None),
        ("a,b,c\n0,1,2\n3,0,4\n5,6,0", "abc"),
        ("a,0,1,2\nb,3,0,4\nc,5,6,0", "abc"),
        ("km;c;a;b\na;2;-;1\nb;4;3;-\nc;-;5;6", "abc"),
        (",a,b,c\na,,1,2\nb,3,,4\nc,5,6,", "abc"),
        (",7,4,9\n7,0,1,2\n4,3,0,4\n9,5,6,0", "749"),
    ],
)
def test_matrices_with_and_without_labels(text, labels):
    matrix = read_matrix(Table(text))
    assert matrix.values.tolist() == [[0, 1, 2], [3, 0, 4], [5, 6, 0]]
    assert matrix.labels == (labels and list(labels))


def test_written_text_is_no_formula_and_reads_back():
    names = ["=1+1", "-x", "'quoted", 'a "b", c', "@home"]
    text = format_table([["name", "x"], *([name, -1.5] for name in names)])
    assert text.splitlines()[1] == "'=1+1,-1.5"
    assert Table(text).columns(COLUMNS, "x").texts("name") == names


@pytest.mark.parametrize(
    ("layout", "numbers"),
    {
        "FULL_MATRIX": "0 1 2 3 1 0 4 5 2 4 0 6 3 5 6 0",
        "UPPER_ROW": "1 2 3 4 5 6",
        "LOWER_ROW": "1 2 4 3 5 6",
        "UPPER_COL": "1 2 4 3 5 6",
        "LOWER_COL": "1 2 3 4 5 6",
        "UPPER_DIAG_ROW": "0 1 2 3 0 4 5 0 6 0",
        "LOWER_DIAG_ROW": "0 1 0 2 4 0 3 5 6 0",
        "UPPER_DIAG_COL": "0 1 0 2 4 0 3 5 6 0",
        "LOWER_DIAG_COL": "0 1 2 3 0 4 5 0 6 0",
    }.items(),
)
def test_every_matrix_layout(layout, numbers):
    text = f"DIMENSION: 4\nEDGE_WEIGHT_FORMAT: {layout}\nEDGE_WEIGHT_SECTION\n{numbers}"
    wanted = [[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]]
    assert Document(text).matrix().tolist() == wanted
    with pytest.raises(InputError, match="calls for"):
        Document(text + " 7").matrix()


def test_sections_are_matched_by_node_number():
    text = (
        "COMMENT: GEOFF\nDIMENSION: 2\nNODE_COORD_SECTION\n9 0 0\n4 1 1\nDEMAND_SECTION\n4 5\n9 6"
    )
    assert Document(text).node_values("DEMAND_SECTION", 1).tolist() == [[6], [5]]


@pytest.mark.parametrize(
    ("metric", "rounding", "point", "wanted"),
    [
        ("EUC_2D", "file", (1.5, 2), 3),
        ("EUC_2D", "exact", (1.5, 2), 2.5),
        ("EUC_2D", "dimacs", (2, 2), 2.8),
        ("CEIL_2D", "file", (1, 1), 2),
        ("EUC_3D", "file", (2, 3, 6), 7),
        ("MAN_2D", "file", (1.2, -2.4), 4),
        ("MAN_3D", "file", (1, 2, 3), 6),
        ("MAX_2D", "file", (1.2, -2.6), 3),
        ("MAX_3D", "file", (1, 2, 5), 5),
        ("ATT", "file", (10, 0), 4),
        ("GEO", "file", (0.30, 0), 56),
    ],
)
def test_distance_rules(metric, rounding, point, wanted):
    distances = Distances([np.zeros(len(point)), point], metric=metric, rounding=rounding)
    assert distances.total([0], [1]) == wanted


def test_a_node_is_never_its_own_neighbour_even_among_duplicates():
    nearest = Distances(np.zeros((9, 2))).nearest(3)
    assert (nearest != np.arange(9)[:, None]).all()


def test_a_matrix_past_the_limit_is_refused_at_its_first_row():
    with pytest.raises(InputError, match="line 1: 10,500 cells, but a matrix may have at most"):
        Table(",".join("1" * 10_500) + '\n1,2\n"never read')
