import io
import re

import numpy as np
import pytest
from matplotlib.figure import Figure

import neuhh
from neuhh.problems.catalogue import built_in
from neuhh.problems.qap.generators import built_in_instances
from tests.commands import refusal, run, run_json

INVERSE = {"esc128", "kra30a", "kra30b", "ste36c", "tai60a", "tai80a", "tho30", "tho150"}


def equal(first, second):
    return np.array_equal([first.flows, first.distances], [second.flows, second.distances])


def test_the_awkward_cases_give_their_expected_results(cases, expected):
    wanted = {name: case for name, case in expected.items() if case["problem"] == "qap"}
    assert len(wanted) == 5
    for name, case in wanted.items():
        if "error" in case:
            assert case["error"] in refusal(f"solve {cases / name}")
        else:
            assert neuhh.solve(cases / name).cost == pytest.approx(case["cost"], rel=1e-12)


def test_the_built_in_files_are_what_the_generators_give():
    generated = dict(built_in_instances())
    assert generated.keys() == built_in().keys()
    assert all(equal(problem, neuhh.read(name)) for name, problem in generated.items())


def test_the_generated_tai_instances_equal_qaplib(data):
    tai = {name: problem for name, problem in built_in_instances() if name.startswith("tai")}
    assert len(tai) == 22
    assert all(equal(p, neuhh.read(data / "qap" / f"{name}.dat")) for name, p in tai.items())
    cut = neuhh.read("tai100b", cut=60)
    assert equal(cut, neuhh.read(data / "qap-cut60" / "cut60_tai100b.dat"))


def test_all_of_qaplib_loads_and_check_reproduces_or_explains_each_solution(data):
    paths = sorted((data / "qap").glob("*.dat"))
    assert len([neuhh.read(path) for path in paths]) == 139
    for solution in (data / "qap").glob("*.sln"):
        output = run(f"check {solution.with_suffix('.dat')} {solution}").stdout
        assert ("inverse" in output) == (solution.stem in INVERSE)
        if solution.stem == "kra32":
            assert "states a cost of 88900, but its solution costs 88700" in output
        else:
            assert f"Cost: {solution.read_text().split()[1]}\n" in output


@pytest.mark.parametrize("suffix", ["sln", "csv"])
def test_a_written_solution_reads_back(folder, suffix):
    (result,) = run_json(f"solve tai12b --effort 100 --out best.{suffix}")
    assert f"Cost: {result['cost']}\n" in run(f"check tai12b best.{suffix}").stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("1000000000\n1 2", "from 1 to 5,000"),
        ("0\n", "from 1 to 5,000"),
        ("two\n1 2", "starts with its size"),
        ("1\n2\n3\n4", "too many"),
        ("1\n2\nnan", "line 3: non-finite"),
        ("1\n2\n3x", "line 3: entry '3x' is not a number"),
    ],
)
def test_a_bad_instance_names_its_cause(folder, text, cause):
    (folder / "bad.dat").write_text(text)
    assert cause in refusal("solve bad.dat")


@pytest.mark.parametrize(
    ("flows", "distances", "cause"),
    [
        ([[1, 2]], [[1, 2]], "square"),
        ([[1]], [[1, 2], [3, 4]], "1 facilities"),
        ([[1, 2], [3]], [[1]], "square"),
        ([[np.nan]], [[1]], "row 1, column 1 is nan"),
        ([["1"]], [[1]], "real numbers"),
        ([[1j]], [[1]], "real numbers"),
    ],
)
def test_bad_arrays_name_their_cause(flows, distances, cause):
    with pytest.raises(neuhh.InputError, match=re.escape(cause)):
        neuhh.QAP(flows, distances)


FLOWS = ",Press,=Lathe,Paint\nPress,0,2.5,0\n=Lathe,1,0,7\nPaint,3,0,0\n"
DISTANCES = ",North,Mid,South\nNorth,0,1,4\nMid,1,0,2\nSouth,4,2,0\n"


@pytest.mark.parametrize(
    "saved",
    [
        str,
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "Plant 7\n\n" + text.replace(",", "\t") + "\n\n",
    ],
)
def test_two_csv_matrices_give_a_layout_by_name(folder, saved):
    (folder / "f.csv").write_bytes(saved(FLOWS).encode())
    (folder / "d.csv").write_bytes(saved(DISTANCES).encode())
    (result,) = run_json("solve --flows f.csv --distances d.csv --out layout.csv")
    assert result["cost"] == 3.5 * 2 + 7 * 1 + 3 * 4
    layout = "facility,location\nPress,South\n'=Lathe,Mid\nPaint,North\n"
    assert (folder / "layout.csv").read_text() == layout
    assert "Cost: 26\n" in run("check --flows f.csv --distances d.csv layout.csv").stdout


def test_a_solution_that_is_no_permutation_is_refused(folder):
    (folder / "bad.sln").write_text("12 5\n1 2 3 4 5 6 7 8 9 10 11 11\n")
    assert "location 12 is missing" in refusal("check tai12a bad.sln")


@pytest.mark.parametrize("spread", [1, 50])
def test_the_picture_of_a_large_layout_counts_every_pair(spread):
    flows, distances = np.random.default_rng(0).integers(spread, size=(2, 250, 250))
    figure = Figure()
    neuhh.QAP(flows, distances).draw(list(range(250)), figure.subplots())
    figure.savefig(io.BytesIO())
    (cells,) = figure.axes[0].collections
    assert cells.get_array().sum() == 250 * 249
