"""Instances and solutions as people write them, and the faults that are refused by name."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

import neuhh
from neuhh.errors import InputError
from neuhh.problems.options import ReadOptions
from neuhh.problems.vrp import files
from neuhh.problems.vrp.generators import FAMILIES
from neuhh.problems.vrp.model import VRP
from neuhh.problems.vrp.stop_table import is_stop_table

CASES = sorted(path.name for path in (Path(__file__).parents[1] / "cases").glob("vrp_*"))
STOPS = """\
name,x,y,demand,ready,due,service
Yard,0,0,0,0,100,0
Café,3,4,1.5,10,20,2
"Mill, east",6,8,2,0,50,2
=Quay,-6,-8,3,0,50,2
"""
ROUTES = [[1, 2], [3]]


def read(text, **options):
    return files.read(Path("input"), text, ReadOptions(**options))


def solve(problem, effort=30_000):
    return neuhh.solve(problem, "static", effort=effort, seed=1)


@pytest.mark.parametrize("name", CASES)
def test_each_case_gives_its_optimum_or_its_fault(name, cases, expected):
    if "error" in expected[name]:
        with pytest.raises(InputError, match=re.escape(expected[name]["error"])):
            neuhh.read(cases / name)
    else:
        result = solve(neuhh.read(cases / name))
        assert result.feasible
        assert result.cost == pytest.approx(expected[name]["cost"], abs=1e-6)
        assert type(result.cost) is type(expected[name]["cost"])


@pytest.mark.parametrize(
    "text",
    [
        STOPS,
        "Deliveries for Monday\n\n"
        + STOPS.replace("name,x,y,demand", "Stop,X,Y,Demand (t)")
        + ",,\n",
        STOPS.replace(",", ";").replace("1.5", "1,5").replace("; east", ", east"),
        STOPS.replace("ready,due,service", "Ready Time,Due Date,service_time").replace(
            "0,0,0,0,100,0", "0,0,,,100"
        ),
    ],
)
def test_a_table_of_stops_gives_a_named_schedule(text):
    assert is_stop_table(text)
    assert read(text, capacity=4).format_solution(ROUTES, ".csv").splitlines() == [
        "route,position,node,name,demand,load,distance,arrival,start,departure",
        "1,0,0,Yard,0,3.5,0,0,0,0",
        "1,1,1,Café,1.5,2,5,5,10,12",
        '1,2,2,"Mill, east",2,0,5,17,17,19',
        "1,3,0,Yard,0,0,10,29,29,29",
        "2,0,0,Yard,0,3,0,0,0,0",
        "2,1,3,'=Quay,3,0,10,10,10,12",
        "2,2,0,Yard,0,0,10,22,22,22",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y,demand\nHome Depot,1,1,2\nMain depot,0,0,0",
        "x,y,demand,depot\n1,1,2,\n0,0,,yes",
        "x,y,demand,type\n1,1,2,shop\n0,0,0,Warehouse",
    ],
)
def test_the_depot_may_be_any_marked_row(text):
    assert read(text, capacity=2).instance.depot == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("service", "pickup", "'pickup' looks like a constraint"),
        ("service", "volume", "'volume' looks like a constraint"),
        ("10,20", "9:00,10:00", "line 3: ready '9:00' is a clock time"),
        ("10,20", "30,20", "'Café' closes (20) before it opens (30)"),
        ("1.5", "-1.5", "pickups are not supported"),
        ("1.5", "", "line 3: demand is empty"),
        ("0,0,0,0,100", "0,0,1,0,100", "the depot, stop 'Yard', has a demand of 1"),
        ("0,100", "0,21", "'Mill, east' cannot be served in time to return"),
    ],
)
def test_a_faulty_table_names_the_cause(old, new, message):
    with pytest.raises(InputError, match=f"^input: .*{re.escape(message)}"):
        read(STOPS.replace(old, new), capacity=4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "--capacity"),
        ({"capacity": 4, "vehicles": 1}, "the fleet of 1 is too small"),
        ({"capacity": 4, "vehicle_cost": -1}, "the vehicle cost must be"),
        ({"capacity": 4, "cut": 4}, "--cut must be from 1 to the 3"),
        ({"capacity": 4, "open": True}, "--open does not apply"),
    ],
)
def test_faulty_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        read(STOPS, **options)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("CAPACITY", "DISTANCE : 90\nCAPACITY", "limit on route length"),
        ("EOF", "BACKHAUL_SECTION\n1 0", "BACKHAUL_SECTION is not supported"),
        ("CVRP", "OVRP", "TYPE OVRP is not supported"),
        ("CVRP", "VRPTW", "TIME_WINDOW_SECTION is missing"),
        ("DIMENSION : 8", "DIMENSION : 1000000000", "must have from 1 to"),
    ],
)
def test_what_vrplib_can_say_but_is_not_modelled_is_refused(cases, old, new, message):
    with pytest.raises(InputError, match=message):
        read((cases / "vrp_depot_not_first.vrp").read_text().replace(old, new))


def test_options_reshape_an_instance(cases):
    text = (cases / "vrp_fleet_limit_binds.vrp").read_text()
    free = solve(read(text, vehicles="unlimited"))
    assert (len(free.solution), free.cost < 376) == (3, True)
    assert solve(read(text, vehicles="unlimited", vehicle_cost=1000)).cost == 2376
    cut = read((cases / "vrp_depot_not_first.vrp").read_text(), cut=2, rounding="dimacs")
    assert (cut.size, cut.instance.depot, cut.cost([[0], [1]])) == (2, 2, 206.6)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"demands": [0, 1], "capacity": 1}, "shape"),
        ({"demands": [0, 1, np.nan], "capacity": 1}, "demand of node 2"),
        ({"depot": 3}, "the depot must be"),
        ({"vehicles": 1.5}, "vehicles must be"),
        ({"names": ["a"]}, "1 names for 3 nodes"),
        ({"matrix": -np.ones((3, 3))}, "is negative"),
    ],
)
def test_faulty_arrays_are_refused(fields, message):
    with pytest.raises(InputError, match=message):
        VRP(coords=np.eye(3), **fields)


def test_violations_name_each_broken_constraint():
    problem = read(STOPS, capacity=4, vehicles=2)
    assert problem.violations(ROUTES) == []
    assert problem.violations([[3, 1], [1], [1]]) == [
        "not served: stop 'Mill, east'",
        "served more than once: stop 'Café'",
        "3 routes exceed the fleet of 2",
        "route 1 carries 4.5, over the capacity of 4",
        "route 1 reaches stop 'Café' at 27, after its window closes at 20",
    ]


def test_solution_files_are_read_back(tmp_path):
    problem, path = read(STOPS, capacity=4), tmp_path / "routes"
    for text in (
        *(problem.format_solution(ROUTES, suffix) for suffix in problem.solution_suffixes),
        "route 1: 0, 1, 2, 0\nROUTE #2 : 3\nRoute #3:\nCost: 40\nTime 0.1",
        "Vehicle;Order;Stop\nA;2;Mill, east\nB;1;=Quay\nA;1;café",
    ):
        path.write_text(text, encoding="utf-8")
        assert problem.read_solution(path).solution == ROUTES


@pytest.mark.parametrize("family", [*FAMILIES, "matrix"])
def test_a_written_instance_reads_back_the_same(family):
    problem = FAMILIES.get(family, lambda *_: VRP(matrix=[[0, 0.1], [7, 0]], depot=1))(20, 1)
    first, second = solve(problem), solve(read(files.format_instance(problem)[1]))
    assert (first.cost, first.solution) == (second.cost, second.solution)


def test_the_picture_has_every_route_and_name():
    axes = Figure().subplots()
    read(STOPS, capacity=4).draw(ROUTES, axes)
    assert axes.lines[0].get_xydata().tolist() == [[3, 4], [6, 8]]
    assert [text.get_text() for text in axes.texts] == ["Yard", "Café", "Mill, east", "=Quay"]


WORDS = ["", "-1", "0", "1.5", "1e15", "1e-300", "1e999", "nan", "9" * 30, "x", "\n", ",", '"', ":"]
EDITS = st.lists(st.tuples(st.integers(0, 999), st.sampled_from(WORDS)), min_size=1, max_size=3)


def mangled(text, edits):
    pieces = re.split(r"([\s,]+)", text)
    for position, word in edits:
        pieces[position % len(pieces)] = word
    return "".join(pieces)


@settings(max_examples=400)
@given(name=st.sampled_from([*CASES, None]), edits=EDITS)
def test_a_mangled_instance_is_solved_or_refused_in_a_line(cases, name, edits):
    text = mangled((cases / name).read_text() if name else STOPS, edits)
    try:
        problem = read(text, capacity=None if name else 4)
    except InputError as error:
        message = str(error)
    else:
        problem.checked(solve(problem, effort=500).solution)
        return
    assert re.fullmatch("input: .+", message)


@settings(max_examples=150)
@given(suffix=st.sampled_from(VRP.solution_suffixes), edits=EDITS)
def test_a_mangled_solution_is_judged_or_refused_in_a_line(tmp_path, suffix, edits):
    problem, path = read(STOPS, capacity=4), tmp_path / "routes"
    path.write_text(mangled(problem.format_solution(ROUTES, suffix), edits), encoding="utf-8")
    try:
        solution = problem.read_solution(path).solution
    except InputError as error:
        message = str(error)
    else:
        assert problem.violations(solution) or problem.cost(solution) >= 40
        return
    assert re.fullmatch(f"{re.escape(str(path))}: .+", message)


def test_every_public_instance_loads_and_its_solution_has_the_stated_cost(data):
    paths = [path for path in (data / "vrp").iterdir() if path.suffix != ".sol"]
    assert len(paths) == 216
    for path in paths:
        problem = neuhh.read(path.stem)
        if path.suffix == ".vrp":
            solution, stated, _ = problem.read_solution(path.with_suffix(".sol"))
            assert problem.violations(solution) == [], path.name
            assert problem.cost(solution) == pytest.approx(stated, abs=1e-6), path.name


@pytest.mark.parametrize(
    ("name", "rounding", "scale", "gap"),
    [("X-n214-k11", "round", 1, 3), ("R1_10_5", "dimacs", 10, 6)],
)
def test_pyvrp_accepts_a_good_solution_at_the_same_cost(data, tmp_path, name, rounding, scale, gap):
    pyvrp, problem = pytest.importorskip("pyvrp"), neuhh.read(name)
    result, path = solve(problem, effort=600_000), tmp_path / "routes.sol"
    path.write_text(problem.format_solution(result.solution, ".sol"))
    theirs = pyvrp.read_solution(path, pyvrp.read(data / "vrp" / f"{name}.vrp", rounding))
    assert (theirs.is_feasible(), theirs.is_complete()) == (True, True)
    assert theirs.distance() == round(result.cost * scale)
    assert result.gap < gap
