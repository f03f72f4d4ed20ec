"""Route exchange: a move towards a reference solution, or away from it."""

import numpy as np
from numba import int64

from neuhh.problems.vrp.editing import fill, open_route, remove
from neuhh.problems.vrp.insertion import recreate
from neuhh.problems.vrp.plan import Plan, at, charge, commit
from neuhh.problems.vrp.rebuilding import STRINGS, rebuild
from neuhh.problems.vrp.slots import Slots
from neuhh.search.arrays import Integers
from neuhh.search.compiling import kernel
from neuhh.search.randomness import below, exponential
from neuhh.search.run import between

_MOST_ROUTES = 30.0
_REPAIR_RUIN = 8.0
_REPAIR_HEAT = 0.03


@kernel
def _adopt_route(plan: Plan, links: Integers, customer: int) -> None:
    """Add the reference's route through a customer, taking its stops from where they are."""
    depot, row, count = plan.network.customers, int64(0), int64(0)
    while links[1, customer] != depot:
        customer = links[1, customer]
    while customer != depot:
        remove(plan, int64(customer), int64(1))
        at(plan, customer).marked = True
        plan.sequences[row, count] = customer
        customer, count = links[0, customer], count + 1
    plan.absent_count = 0
    fill(plan, open_route(plan), row, count)


@kernel
def dissolve_faulty(plan: Plan, fewest_routes: int) -> None:
    """Empty the late routes, then the lightest edited ones down to a count; reinsert the stops."""
    for route in plan.routes[: plan.open_count]:
        if at(plan, route).late:
            remove(plan, at(plan, route).next, int64(at(plan, route).size))
    while plan.route_count > fewest_routes:
        lightest, least = -1, np.inf
        for route in plan.routes[: plan.saved_route_count]:
            record = at(plan, route)
            if record.touched and record.size > 0 and record.load < least:
                lightest, least = route, record.load
        plan.work += plan.open_count
        if lightest < 0:
            break
        remove(plan, at(plan, lightest).next, int64(at(plan, lightest).size))
    plan.gap_count = 0


@kernel
def exchange_routes(slots: Slots) -> None:
    """Adopt the reference's routes around a seed and repair the seams.

    Moving away, remove instead the customers there whose next stop the two solutions share.
    """
    plan, run, network = slots.plan, slots.plan.run, slots.plan.network
    links, routes = slots.links[run.action.reference], plan.route_count
    customer = below(run, network.customers)
    wanted = int(between(1.0, max(min(_MOST_ROUTES, routes / 2), 1.0), run.action.intensity) + 0.5)
    near = network.near[customer]
    for rank in range(-1, len(near)):
        other = customer if rank < 0 else int64(near[rank])
        if run.action.away:
            if min(at(plan, other).next, network.customers) == links[0, other]:
                remove(plan, other, int64(1))
            if plan.absent_count >= 5 * wanted:
                break
        elif not at(plan, other).marked:
            _adopt_route(plan, links, other)
            if plan.open_count - routes >= wanted:
                break
    dissolve_faulty(plan, routes)
    seams, count = slots.seams, plan.absent_count
    for index in range(count):
        seams[index] = plan.absent[index]
    recreate(plan, np.inf)
    commit(plan)
    heat = _REPAIR_HEAT * network.usual_leg
    for _ in range(int(count * between(1.0, 100.0, run.action.length))):
        seed = seams[below(run, count)]
        rebuild(plan, int64(STRINGS), seed, _REPAIR_RUIN, heat * exponential(run))
        if charge(plan):
            break
