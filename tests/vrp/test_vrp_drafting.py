"""Steps on a draft, whose single-precision accounts must agree with the plan's own."""

import os
import subprocess
import sys

import numpy as np
import pytest

from neuhh.problems.vrp.drafting.rebuilding import redraft
from neuhh.problems.vrp.drafting.tape import is_full
from neuhh.problems.vrp.drafting.timing import time_host
from neuhh.problems.vrp.overloading import adapt_prices
from neuhh.problems.vrp.pricing import penalised_cost
from neuhh.problems.vrp.sites import start_drafting, stop_drafting
from neuhh.problems.vrp.slots import put
from tests.harness import Bench
from tests.vrp.test_vrp_operators import random_problem, solve

HARD, PRICED, ELASTIC = 1.0, 0.6, 0.1


def drafting(problem, start=None):
    bench = Bench(problem)
    bench.space.store(0, start) if start else bench.build(0)
    start_drafting(bench.space.state.whole)
    return bench, bench.space.state.whole


def finished(bench):
    stop_drafting(bench.space.state.whole)
    put(bench.space.state, 0)
    return bench.problem.checked(bench.solution(0))


@pytest.mark.parametrize("strictness", [HARD, PRICED, ELASTIC])
@pytest.mark.parametrize("vehicle_cost", [0, 40])
@pytest.mark.parametrize("kind", ["plain", "one_way", "decimals", "windows", "one_way_windows"])
def test_steps_keep_to_their_allowance_and_the_accounts_are_exact(kind, vehicle_cost, strictness):
    rounding = {} if "one_way" in kind else {"rounding": "nint"}
    problem = random_problem(kind, 60, vehicle_cost=vehicle_cost, **rounding)
    bench, site = drafting(problem)
    plan, route_counts = site.plan, set()
    assert site.drafting
    adapt_prices(plan, strictness)
    for step in range(3000):
        allowance, before, routes = float(step % 90), plan.length, plan.route_count
        limit = penalised_cost(plan) + allowance
        if not redraft(site.draft, step % 2 == 0, step % 60, 3.0 + step % 28, allowance):
            assert (plan.length, plan.route_count) == (before, routes)
        assert strictness == ELASTIC or penalised_cost(plan) <= limit
        route_counts.add(plan.route_count)
        if is_full(site.draft.tape):
            break
    counted = plan.length + vehicle_cost * plan.route_count
    solution = finished(bench)
    assert counted == problem.cost(solution)
    assert len(route_counts) > 1
    assert plan.late_count == 0
    assert (plan.excess > 0) == bool(problem.violations(solution))


def test_a_drafts_times_stay_those_of_a_walk_along_its_routes():
    bench, site = drafting(random_problem("windows", 60, capacity=60))
    draft, compared = site.draft, 0
    sheet, depot = draft.sheets[0], site.plan.network.customers
    adapt_prices(site.plan, HARD)
    for step in range(1000):
        if is_full(draft.tape):
            break
        if not redraft(draft, step % 2 == 0, step % 60, 10.0, 50.0):
            continue
        # The last insertion leaves its host's times stale, since nothing reads them again.
        stale = sheet["host"][sheet["queue"][0]]
        served = np.flatnonzero(sheet["host"][: draft.slot_count] != stale)
        served = served[sheet["node"][served] != depot]
        kept = sheet["earliest"][served], sheet["latest"][served]
        for host in draft.hosts[: draft.host_count]:
            time_host(draft, host)
        walked = sheet["earliest"][served], sheet["latest"][served]
        np.testing.assert_allclose(kept, walked, rtol=1e-5)
        compared += len(served)
    assert compared > 1000
    assert bench.problem.violations(finished(bench)) == []


@pytest.mark.parametrize("opening", [0, 1.8e9], ids=["from zero", "a Unix time"])
@pytest.mark.parametrize(("shortfall", "routes"), [(0, 8), (0.01, 16)])
def test_windows_are_exact_beyond_single_precision(shortfall, routes, opening):
    """Each pair of stops can share a route only if it arrives at the second just in time."""
    angles = np.repeat(np.arange(8) * np.pi / 4, 2)
    radii = np.tile([1e6, 2e6], 8)[:, None]
    coords = np.vstack([(0, 0), radii * np.column_stack([np.cos(angles), np.sin(angles)])])
    windows = opening + np.array([(0, 1e7), *[(0, 1e6 + 1), (0, 2e6 + 5 - shortfall)] * 8])
    fields = {"coords": coords, "time_windows": windows, "service_times": 5, "depot": 0}
    problem = random_problem("plain", 16, demands=[0] + [1] * 16, **fields)
    bench, site = drafting(problem, [[node] for node in range(1, 17)])
    assert site.drafting
    for step in range(1000):
        redraft(site.draft, step % 2 == 0, step % 16, 4.0, 0.0)
    solution = finished(bench)
    assert problem.violations(solution) == []
    assert len(solution) == routes


def test_a_full_fleet_is_never_exceeded():
    fleet = len(solve(random_problem("plain", 60)).solution)
    problem = random_problem("plain", 60, vehicles=fleet)
    bench, site = drafting(problem, solve(problem).solution)
    kept = 0
    adapt_prices(site.plan, HARD)
    for step in range(2000):
        kept += redraft(site.draft, True, step % 60, 10.0, 1000.0)
        assert site.plan.route_count <= fleet
    assert kept > 100
    assert problem.violations(finished(bench)) == []


def test_a_long_hot_burst_reuses_the_tape():
    problem = random_problem("plain", 40)
    bench = Bench(problem)
    bench.build(0)
    tape = bench.space.state.whole.draft.tape
    for _ in range(5):
        cost = bench.apply(0, "splice", intensity=0.5, tolerance=1.0, memory=1.0, length=1.0)
    assert tape.node[-600:-520].any()
    assert cost == pytest.approx(problem.cost(problem.checked(bench.solution(0))))


def test_decimal_loads_fill_a_vehicle_exactly():
    angles = np.repeat(np.arange(8) * np.pi / 4, 3)
    coords = np.vstack([(0, 0), 100 * np.column_stack([np.cos(angles), np.sin(angles)])])
    demands = [0, *[1.1, 2.2, 0.1] * 8]
    problem = random_problem("plain", 24, coords=coords, demands=demands, capacity=3.4, depot=0)
    bench, site = drafting(problem, [[node] for node in range(1, 25)])
    for step in range(2000):
        redraft(site.draft, False, step % 24, 8.0, 0.0)
    assert problem.cost(finished(bench)) == pytest.approx(8 * 200)


@pytest.mark.parametrize(
    "problem",
    [
        random_problem("one_route", 200),
        random_problem("plain", 60, coords=np.vstack([(1e9, 0), np.indices((60, 1))[:, :, 0].T])),
    ],
    ids=["a long route", "too fine for single precision"],
)
def test_what_a_draft_cannot_hold_is_searched_on_the_plan(problem):
    assert not drafting(problem)[1].drafting
    assert solve(problem).feasible


@pytest.mark.slow
@pytest.mark.parametrize("family", ["x", "solomon"])
def test_a_processor_without_vector_extensions_finds_the_same_solution(tmp_path, family):
    program = (
        f"import neuhh; problem = neuhh.generate('{family}', 100, 1);"
        "print(neuhh.solve(problem, neuhh.Static(), effort=1e5, seed=1).solution)"
    )
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NEUHH_CACHE": str(tmp_path)}
    own, plain = (
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | changes)
        for changes in ({}, generic)
    )
    assert own == plain
