"""Ways to remove customers around a seed."""

import numpy as np
from numba import int64, uint64

from neuhh.problems.vrp.editing import remove
from neuhh.problems.vrp.insertion import detour
from neuhh.problems.vrp.plan import Plan, at, edit
from neuhh.search.compiling import kernel
from neuhh.search.randomness import below, random_bits, uniform

_LONGEST_STRING = 0.75  # over the mean number removed
_SHORT_ROUTE = 3  # a string may take all of such a route, and about half of a long one
_KEEPING_SHARE, _TIMED_KEEPING_SHARE = 0.5, 0.2  # of the strings, those that keep a stretch
_FEW_KEPT, _MANY_KEPT = 3, 30
_CLUSTER_SHARE = 0.8
_ROUTES_TRIED = 16
_PASSING_DETOUR = 2.0  # in usual legs
# Insertion alone seldom opens a route, and with windows more routes are often shorter.
_SPLIT_SHARE, _TIMED_SPLIT_SHARE = 0.05, 0.35
_SPLICE_PENALTY = 2.5  # in usual legs; reinsertion seldom wins more back
_DRAW_BITS = 12
_STRING_TICKS, _GLANCE_TICKS = 90, 5


@kernel(forceinline=True)
def _host(plan: Plan, route: int) -> bool:
    """List a route as a host. Return False if it is one already."""
    if at(plan, route).marked:
        return False
    edit(plan, route).marked = True
    plan.hosts[plan.host_count] = route
    plan.host_count += 1
    return True


@kernel(forceinline=True)
def draw_string_count(plan: Plan, mean_removed: float) -> tuple[int, float]:
    """Return how many strings to remove, and how long they may be."""
    mean_route = plan.customers / max(plan.route_count, 1)
    longest = min(mean_removed * _LONGEST_STRING, (mean_route + _SHORT_ROUTE) / 2)
    # Without windows, a lone string mostly goes back as it was.
    fewest = 1 if plan.network.timed else 2
    spread = max(4 * mean_removed / (1 + longest) + 1 - 2 * fewest, 0.0)
    return int(fewest + uniform(plan.run) * spread), longest


@kernel(inline="always")
def _part(bits: int, number: int, limit: float) -> int:
    """Return a whole number below `limit`, from one of the parts of a random word."""
    share = (bits >> (_DRAW_BITS * number)) & (2**_DRAW_BITS - 1)
    return int(share * limit) >> _DRAW_BITS


@kernel(forceinline=True)
def draw_string(plan: Plan, size: int, longest: float) -> tuple[int, int, int, int]:
    """Draw a string through some customer of a route, which may keep a stretch in its middle.

    Return how many stops go, how many are kept, how many go before those, and how many of the
    string follow the customer.
    """
    bits = int64(random_bits(plan.run) >> uint64(1))
    share = _TIMED_KEEPING_SHARE if plan.network.timed else _KEEPING_SHARE
    count, kind = 1 + _part(bits, 0, min(size, longest)), _part(bits, 1, 2 / share)
    kept = 1 + _part(bits, 2, _MANY_KEPT if kind == 0 else _FEW_KEPT)
    kept = min(kept, size - count) * ((kind < 2) & (count > 1))
    before_kept = 1 + _part(bits, 3, count - 1) if kept > 0 else count
    return count, kept, before_kept, _part(bits, 4, count + kept)


@kernel(forceinline=True)
def splits_route(plan: Plan) -> bool:
    """Return True now and then, for a splice with an empty route."""
    return uniform(plan.run) < (_TIMED_SPLIT_SHARE if plan.network.timed else _SPLIT_SHARE)


@kernel(forceinline=True)
def affordable_splice(plan: Plan) -> float:
    """Return the most that a splice may add to the penalty on loads."""
    return _SPLICE_PENALTY * plan.network.usual_leg


@kernel
def _remove_string(plan: Plan, customer: int, longest: float) -> None:
    size, depot = int64(at(plan, at(plan, customer).route).size), plan.network.customers
    count, kept, before_kept, after = draw_string(plan, size, longest)
    first = last = customer
    missing = count + kept - 1
    for _ in range(after):
        if at(plan, last).next >= depot:
            break
        last, missing = at(plan, last).next, missing - 1
    while missing > 0 and at(plan, first).previous < depot:
        first, missing = at(plan, first).previous, missing - 1
    first = remove(plan, first, before_kept)
    if kept > 0:
        for _ in range(kept):
            first = at(plan, first).next
        remove(plan, first, count - before_kept)
    plan.work += _STRING_TICKS + 3 * (count + kept)


@kernel
def remove_strings(plan: Plan, seed: int, mean_removed: float) -> None:
    """Remove a string from each of a few routes near the seed (as in SISR)."""
    network, (strings, longest) = plan.network, draw_string_count(plan, mean_removed)
    near = network.near[seed]
    for rank in range(-1, len(near)):
        customer = seed if rank < 0 else int64(near[rank])
        route = at(plan, customer).route
        plan.work += 2
        if route < network.customers or not _host(plan, route):
            continue
        _remove_string(plan, customer, longest)
        strings -= 1
        if strings <= 0:
            break


@kernel
def remove_cluster(plan: Plan, seed: int, mean_removed: float) -> None:
    """Remove the seed and most of its nearest neighbours, whatever their routes."""
    near = plan.network.near[seed]
    wanted = int(1 + uniform(plan.run) * (2 * mean_removed - 1))
    for rank in range(-1, len(near)):
        customer = seed if rank < 0 else int64(near[rank])
        if rank < 0 or uniform(plan.run) < _CLUSTER_SHARE:
            _host(plan, at(plan, customer).route)
            remove(plan, customer, int64(1))
            plan.work += 10
            if plan.absent_count >= wanted:
                break


@kernel(forceinline=True)
def some_routes(plan: Plan, wanted: int) -> tuple[int, int]:
    """Return the bounds of a random stretch of `plan.routes`, and charge for a glance at each."""
    count = min(plan.open_count, wanted)
    start = below(plan.run, plan.open_count - count + 1)
    plan.work += _GLANCE_TICKS * count
    return start, start + count


@kernel
def add_passing_hosts(plan: Plan, seed: int) -> None:
    """Host some routes with room to spare that pass near the seed, to or from the depot."""
    network = plan.network
    demand = np.inf
    for customer in plan.absent[: plan.absent_count]:
        demand = min(demand, at(plan, customer).load)
    start, end = some_routes(plan, int64(_ROUTES_TRIED))
    for route in plan.routes[start:end]:
        if at(plan, route).load + demand <= network.capacity:
            added = min(detour(plan, seed, route), detour(plan, seed, at(plan, route).previous))
            plan.work += 2 * network.offer_ticks
            if added < _PASSING_DETOUR * network.usual_leg:
                _host(plan, route)
