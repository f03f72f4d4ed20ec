"""The starting solution of the `strong` pool: Clarke and Wright's savings among neighbours."""

import numpy as np
from numba import boolean, int64

from neuhh.problems.vrp.crossings import cross, crossing_delta
from neuhh.problems.vrp.editing import clear, insert, open_route
from neuhh.problems.vrp.plan import Plan, at, commit
from neuhh.search.compiling import kernel
from neuhh.search.randomness import uniform

_SKIPPED_SHARE = 0.03  # so that the members of a population differ
_PAIR_TICKS = 12


@kernel
def _merge(plan: Plan, last: int, first: int) -> None:
    """Make `first` follow `last`, if both are ends of their routes and the result is feasible."""
    network, one, two = plan.network, at(plan, last), at(plan, first)
    route, other = one.route, two.route
    if route == other or at(plan, route).load + at(plan, other).load > network.capacity:
        return
    if one.next == route and two.previous == other:
        if crossing_delta(plan, last, other, boolean(0)) < np.inf:
            cross(plan, last, other, boolean(0))
    elif network.reversible:
        if one.next == route and two.next == other:
            cross(plan, last, first, boolean(1))
        elif one.previous == route and two.previous == other:
            cross(plan, route, other, boolean(1))
        elif one.previous == route and two.next == other:
            cross(plan, first, route, boolean(0))


@kernel
def build_by_savings(plan: Plan) -> None:
    """Start with a route for each customer, and merge routes in order of the distance saved."""
    clear(plan)
    for customer in range(plan.network.customers):
        insert(plan, customer, open_route(plan))
    plan.absent_count = 0
    pairs = plan.network.savings
    for index in range(len(pairs)):
        if uniform(plan.run) >= _SKIPPED_SHARE:
            _merge(plan, int64(pairs[index, 0]), int64(pairs[index, 1]))
    plan.work += _PAIR_TICKS * len(pairs)
    commit(plan)
