"""Elastic capacity, and what keeps a run's answer feasible in spite of it."""

import numpy as np
import pytest

from neuhh.policies.static import Static
from neuhh.problems.vrp.editing import insert, remove
from neuhh.problems.vrp.model import VRP
from neuhh.problems.vrp.overloading import elastic_penalty
from neuhh.problems.vrp.plan import undo
from neuhh.problems.vrp.pricing import shift_price
from neuhh.search.budget import Budget
from neuhh.search.engine import run_search
from tests.harness import Bench

ANNEALERS = ("strings", "splice", "cluster", "local")
CAPACITY = 600
ELASTIC = {"intensity": 0.4, "length": 0.3, "tolerance": 0.7, "memory": 0.1}


def far_from_the_depot(customers=200, scale=1, **more):
    """Every route but one is worth filling, since each drives a long way."""
    rng = np.random.default_rng(0)
    coords = np.vstack([(-300, -300), rng.uniform(0, 1000, (customers, 2))])
    demands = np.append(0, rng.integers(1, 100, customers))
    return VRP(coords=coords, demands=demands * scale, capacity=CAPACITY * scale, **more)


def loosened(problem):
    bench = Bench(problem)
    bench.build(0)
    for operator in ANNEALERS * 50:
        bench.apply(0, operator, **ELASTIC)
    return bench


@pytest.mark.parametrize("scale", [1, 0.001])
def test_elastic_loads_stray_both_ways_and_are_full_on_average(scale):
    problem = far_from_the_depot(scale=scale)
    bench, middle_loads, heaviest = loosened(problem), [], []
    for operator in ANNEALERS * 50:
        bench.apply(0, operator, **ELASTIC)
        loads = [problem.instance.demands[route].sum() / scale for route in bench.solution(0)]
        middle_loads.append(np.median(loads))
        heaviest.append(max(loads))
    assert np.mean(middle_loads) == pytest.approx(CAPACITY, rel=0.02)
    assert 1.02 * CAPACITY < np.mean(heaviest) < 1.2 * CAPACITY


@pytest.mark.parametrize("windows", [None, [(0, 1e6)] * 201], ids=["plain", "windows"])
def test_a_move_is_priced_at_what_it_adds_to_the_elastic_penalty(windows):
    plan = loosened(far_from_the_depot(time_windows=windows)).space.state.plan
    assert (plan.pull > 0) == bool(windows)
    before, prices = elastic_penalty(plan), []
    for customer, tail in np.random.default_rng(0).permutation(200).reshape(-1, 2).tolist():
        source, target = plan.nodes["route"][[customer, tail]].tolist()
        prices.append(shift_price(plan, source, target, plan.nodes["load"][customer]))
        remove(plan, customer, 1)
        insert(plan, customer, tail)
        assert plan.strain == pytest.approx(prices[-1], abs=1e-6)
        assert elastic_penalty(plan) - before == pytest.approx(prices[-1], abs=1e-6)
        undo(plan)
    assert min(prices) < 0 < max(prices)


def test_each_solution_keeps_its_own_tolls():
    bench = loosened(far_from_the_depot())
    plan = bench.space.state.plan

    def tolls():
        return sorted(plan.tolls[plan.routes[: plan.open_count]])

    bench.apply(0, "eliminate")  # which has nothing to do here, and so only loads the slot
    own = tolls()
    bench.build(1)
    assert not any(tolls())
    bench.apply(0, "eliminate")
    assert tolls() == own
    assert any(own)


def test_hard_capacity_takes_the_excess_out_again():
    problem = far_from_the_depot()
    bench = loosened(problem)
    assert problem.violations(bench.solution(0))
    for operator in ANNEALERS * 10:
        cost = bench.apply(0, operator, **ELASTIC | {"memory": 1.0})
    assert problem.violations(bench.solution(0)) == []
    assert cost == pytest.approx(problem.cost(bench.solution(0)))


def test_a_run_that_ends_while_elastic_still_improves_on_its_start():
    always = Static({"population": 0, **{f"{name}.memory": 0.2 for name in ANNEALERS}})
    result = run_search(far_from_the_depot(300), always, Budget(effort=1_300_000), 1)
    assert result.feasible
    assert result.cost < 0.99 * result.trace[0][2]
