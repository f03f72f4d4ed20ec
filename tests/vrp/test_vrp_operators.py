"""Every operator, against a recount that shares nothing with the kernels."""

import tracemalloc
from itertools import pairwise, permutations, product

import numpy as np
import pytest

import neuhh
from neuhh.policies.static import Static
from neuhh.problems.vrp import preparation
from neuhh.problems.vrp.generators import FAMILIES
from neuhh.problems.vrp.model import VRP
from neuhh.search.budget import Budget
from neuhh.search.engine import run_search
from neuhh.search.run import record_best
from tests.harness import Bench

KINDS = ("plain", "windows", "one_way", "one_way_windows", "decimals", "one_place", "one_route")


def random_problem(kind, customers, seed=0, **changes):
    rng, size = np.random.default_rng(seed), customers + 1
    depot = int(rng.integers(size))
    fields = {"coords": rng.uniform(0, 100, (size, 2)), "demands": rng.integers(1, 10, size)}
    fields |= {"capacity": 25, "depot": depot, "vehicle_cost": 40 * (seed % 2)}
    if "one_way" in kind:  # far from the triangle inequality
        fields |= {"coords": None, "matrix": rng.integers(1, 140, (size, size))}
    if "windows" in kind:
        ready = rng.uniform(150, 400, size)
        windows = np.column_stack([ready, ready + rng.uniform(0, 120, size)])
        windows[depot] = 5, 600
        fields |= {"time_windows": windows, "service_times": 7.5}
    if kind == "decimals":
        fields |= {"demands": fields["demands"] / 10, "capacity": 1.2}
    if kind == "one_place":
        fields["coords"][:] = 3
    if kind == "one_route":
        fields["capacity"] = 10 * size
    fields["demands"][depot] = 0
    return VRP(**fields | changes)


def solve(problem, effort=20_000, seed=1, **options):
    return run_search(problem, Static(), Budget(effort=effort), seed, **options)


@pytest.mark.parametrize("pool", ["strong", "paper"])
@pytest.mark.parametrize("customers", [1, 2, 5, 40])
@pytest.mark.parametrize("kind", KINDS)
def test_every_operator_returns_the_recounted_cost(kind, customers, pool):
    problem, rng = random_problem(kind, customers, seed=customers), np.random.default_rng(0)
    bench = Bench(problem, pool)
    for slot in 0, 1:
        assert bench.build(slot) == pytest.approx(problem.cost(bench.solution(slot)))
    for operator in bench.pool.operators * 8:
        slot, (intensity, tolerance) = int(rng.integers(2)), rng.random(2)
        dials = {"intensity": intensity, "tolerance": tolerance, "memory": 1.0, "length": 0.1}
        reference = {"reference": int(rng.integers(2)), "away": rng.random() < 0.3}
        cost = bench.apply(slot, operator.name, **dials, **reference)
        solution = problem.checked(bench.solution(slot))
        assert problem.violations(solution) == [], operator.name
        assert cost == pytest.approx(problem.cost(solution)), operator.name


@pytest.mark.parametrize("memory", [0.0, 0.5])
@pytest.mark.parametrize("kind", ["plain", "windows", "decimals"])
def test_an_overloaded_solution_never_ranks_above_the_best(kind, memory):
    problem = random_problem(kind, 40)
    bench, overloaded = Bench(problem), 0
    record_best(bench.run, bench.build(0))
    bench.space.copy(bench.space.state, 0, 3)
    for operator in ("strings", "splice", "cluster", "local") * 100:
        cost = bench.apply(0, operator, intensity=0.5, tolerance=0.7, memory=memory, length=0.3)
        if problem.violations(problem.checked(bench.solution(0))):
            overloaded += 1
            assert cost > bench.run.best_cost
    assert overloaded
    assert problem.violations(bench.solution(3)) == []
    assert bench.run.best_cost == pytest.approx(problem.cost(bench.solution(3)))


@pytest.mark.parametrize(
    ("pool", "operator"),
    [("strong", name) for name in ("strings", "splice", "cluster", "local")]
    + [("paper", name) for name in ("shift", "two_opt_star", "geni")],
)
def test_without_tolerance_a_search_operator_only_improves(pool, operator):
    bench = Bench(random_problem("windows", 60), pool)
    costs = [bench.build(0)]
    costs += [bench.apply(0, operator, intensity=0.5, length=0.3, memory=1.0) for _ in range(60)]
    assert all(after <= before + 1e-9 for before, after in pairwise(costs))
    assert costs[-1] < costs[0]


def test_exchange_moves_towards_and_away_from_the_reference():
    problem = random_problem("plain", 60)
    bench = Bench(problem)
    bench.space.store(0, [[node] for node in problem.instance.customers.tolist()])
    bench.build(1)
    start = bench.distance(0, 1)
    for _ in range(30):
        bench.apply(0, "exchange", intensity=1.0, reference=1)
    assert bench.distance(0, 1) < start / 2
    bench.space.copy(bench.space.state, 1, 0)
    assert bench.distance(0, 1) == 0
    for _ in range(10):
        bench.apply(0, "exchange", intensity=1.0, reference=1, away=True)
    assert bench.distance(0, 1) > 0


def brute_force(problem):
    costs = []
    for order in permutations(problem.instance.customers.tolist()):
        for cuts in product([False, True], repeat=len(order) - 1):
            bounds = [0, *(np.flatnonzero(cuts) + 1), len(order)]
            routes = [list(order[start:stop]) for start, stop in pairwise(bounds)]
            if routes == sorted(routes) and not problem.violations(routes):
                costs.append(problem.cost(routes))
    return min(costs)


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("kind", KINDS)
def test_a_tiny_instance_ends_early_at_its_optimum(kind, seed):
    problem = random_problem(kind, 5, seed)
    result = solve(problem, effort=10_000_000)
    assert result.feasible
    assert result.cost == pytest.approx(brute_force(problem))
    assert result.effort < 50_000


def test_a_stop_that_is_on_time_only_by_way_of_another_is_served():
    matrix = [[0, 1, 50], [1, 0, 1], [1, 1, 0]]
    result = solve(VRP(matrix=matrix, time_windows=[(0, 99), (0, 99), (0, 5)]))
    assert (result.solution, result.feasible) == ([[1, 2]], True)


def test_elimination_reaches_a_fleet_that_distance_alone_exceeds():
    free = solve(random_problem("windows", 60, capacity=200), effort=50_000)
    limited = random_problem("windows", 60, capacity=200, vehicles=len(free.solution) - 1)
    assert solve(limited, effort=50_000).feasible


def test_a_fleet_that_windows_rule_out_is_reported():
    coords, windows = [(0, 0), (10, 0), (-10, 0)], [(0, 99), (10, 11), (10, 11)]
    result = solve(VRP(coords=coords, time_windows=windows, vehicles=1))
    assert result.violations


@pytest.mark.parametrize("kind", ["plain", "windows"])
def test_an_infeasible_start_is_repaired(kind):
    problem = random_problem(kind, 30)
    assert solve(problem, initial=[problem.instance.customers.tolist()]).feasible


@pytest.mark.parametrize("pool", ["strong", "paper"])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_seed_and_an_effort_fix_the_solution(family, pool):
    first, again, other = (
        solve(FAMILIES[family](150, 3), seed=s, pool_name=pool) for s in (1, 1, 2)
    )
    assert first.solution == again.solution != other.solution
    assert solve(FAMILIES[family](150, 3), effort=1, pool_name=pool).feasible


@pytest.mark.parametrize("most_tabulated", [10, 1000])
@pytest.mark.parametrize("rounding", ["exact", "nint", "dimacs"])
@pytest.mark.parametrize("axes", [2, 3])
@pytest.mark.parametrize("kind", ["plain", "windows"])
def test_every_source_of_distances_agrees_with_the_recount(
    kind, axes, rounding, most_tabulated, monkeypatch
):
    monkeypatch.setattr(preparation, "MOST_TABULATED", most_tabulated)
    coords = np.random.default_rng(0).integers(0, 600, (61, axes)) / 10
    result = solve(random_problem(kind, 60, coords=coords, rounding=rounding))
    assert result.feasible
    assert result.trace[-1][2] == pytest.approx(result.cost, rel=1e-12)


@pytest.mark.parametrize("family", FAMILIES)
def test_generated_instances_are_solvable_with_traits_in_range(family):
    for seed in range(20):
        problem = FAMILIES[family]((1, 7, 60, 300)[seed % 4], seed)
        assert all(-1 <= value <= 1 for value in problem.traits().values())
        assert solve(problem, effort=1).feasible


@pytest.mark.parametrize(("name", "mean"), [("R101", 44_800), ("R201", 17_900), ("RC207", 14_800)])
def test_the_paper_pool_starts_where_hyflex_does(data, name, mean):
    bench = Bench(neuhh.read(name, vehicle_cost=1000, vehicles="unlimited"), "paper")
    assert np.mean([bench.build(0) for _ in range(50)]) == pytest.approx(mean, rel=0.05)


def test_a_vehicle_cost_brings_the_fewest_known_routes(data):
    assert len(solve(neuhh.read("R201", vehicle_cost=1000), effort=200_000).solution) == 4


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_twenty_thousand_stops_fit_in_a_gigabyte(family):
    tracemalloc.start()
    result = solve(FAMILIES[family](20_000, 1), effort=2_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.feasible
    assert result.cost < result.trace[0][2]
    assert peak < 2**29
