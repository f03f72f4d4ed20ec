"""Annealing regions anew, and grafting their gains onto the solution."""

from itertools import pairwise

import numpy as np
import pytest

import neuhh
from neuhh.problems.vrp.grafting import graft
from neuhh.problems.vrp.model import VRP
from neuhh.problems.vrp.slots import put
from neuhh.problems.vrp.storing import load
from tests.harness import Bench
from tests.vrp.test_vrp_operators import random_problem, solve

REGION = {"intensity": 0.2, "length": 0.3, "tolerance": 0.7, "memory": 0.0}


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("kind", ["plain", "windows", "one_way", "one_way_windows", "decimals"])
def test_regions_only_improve_and_stay_feasible(kind, seed):
    problem = random_problem(kind, 120, seed)
    bench = Bench(problem)
    costs = [bench.build(0)]
    for _ in range(30):
        costs.append(bench.apply(0, "region", **REGION))
        solution = problem.checked(bench.solution(0))
        assert problem.violations(solution) == []
        assert costs[-1] == pytest.approx(problem.cost(solution))
    assert all(after <= before + 1e-9 for before, after in pairwise(costs))
    assert costs[-1] < costs[0]


def test_regions_wait_until_the_whole_solution_has_cooled():
    bench = Bench(random_problem("plain", 120))
    bench.build(0)
    hot = bench.apply(0, "strings", intensity=0.5, tolerance=0.9, memory=1.0)
    assert bench.apply(0, "region", **REGION) == hot
    cooled = bench.apply(0, "local", intensity=0.0, length=0.0, tolerance=0.1, memory=1.0)
    assert bench.apply(0, "region", **REGION) < cooled


def test_regions_and_elimination_share_the_trial_plan():
    free = solve(random_problem("windows", 60, capacity=200), effort=50_000)
    problem = random_problem("windows", 60, capacity=200, vehicle_cost=500)
    bench = Bench(problem)
    bench.space.store(0, free.solution)
    for operator in ("eliminate", "region") * 30:
        cost = bench.apply(0, operator, **REGION | {"length": 0.6})
        assert cost == pytest.approx(problem.cost(problem.checked(bench.solution(0))))
    assert len(bench.solution(0)) < len(free.solution)


def test_regions_go_on_from_a_start_that_the_first_annealing_did_not_match():
    problem = neuhh.generate("x", 1000, 1)
    start = solve(problem, effort=1_000_000)
    hasty = neuhh.Static({"pace": 50})
    assert neuhh.solve(problem, hasty, effort=3e5, seed=2).cost > start.cost
    assert neuhh.solve(problem, hasty, effort=3e5, seed=2, initial=start.solution).cost < start.cost


def grafted(old, new):
    """Graft `new` onto `old`, on two far pairs of customers to the east and two to the west."""
    east = [(100, 20), (101, 20), (100, -20), (101, -20)]
    coords = [(0, 0), *east, *(-np.array(east))]
    bench = Bench(VRP(coords=coords, demands=[0] + [1] * 8, capacity=2))
    slots = bench.space.state
    bench.space.store(1, new)
    bench.space.store(0, old)
    load(slots.trial, slots.links[1])
    graft(slots, 0.0, False)
    put(slots, 0)
    return sorted(map(sorted, bench.solution(0)))


def test_each_group_of_routes_comes_from_the_better_side():
    best = [[1, 2], [3, 4], [5, 6], [7, 8]]
    assert grafted([[1, 2], [3, 4], [5, 7], [6, 8]], [[1, 3], [2, 4], [5, 6], [7, 8]]) == best


def test_a_shorter_group_is_refused_if_it_is_overloaded():
    old = [[1, 2], [3, 4], [5, 6], [7, 8]]
    assert grafted(old, [[1, 2, 4, 3], [5, 6], [7, 8]]) == old


def test_a_shorter_group_is_refused_if_no_vehicle_is_left_for_it():
    matrix = np.full((4, 4), 50)
    matrix[0], matrix[:, 0] = 1, 1
    for vehicles, routes in (2, 2), (3, 3):
        bench = Bench(VRP(matrix=matrix, demands=[0, 1, 1, 1], capacity=2, vehicles=vehicles))
        slots = bench.space.state
        bench.space.store(1, [[1], [2], [3]])
        bench.space.store(0, [[1, 2], [3]])
        load(slots.trial, slots.links[1])
        graft(slots, 0.0, False)
        assert slots.plan.route_count == routes


@pytest.mark.parametrize(("pace", "first_phase"), [(2, 9), (4, 4)])
def test_the_pace_sets_when_regions_take_over(pace, first_phase):
    problem = neuhh.generate("x", 100, 1)
    result = neuhh.solve(problem, neuhh.Static({"pace": pace}), effort=5e5, seed=1)
    shares = np.array(result.usage["region"]["ticks"]) / (5e8 / 20)
    assert shares[:first_phase].max() < 0.1
    assert shares[first_phase + 2 :].mean() > 0.7
