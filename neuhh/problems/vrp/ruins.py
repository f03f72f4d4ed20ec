"""Ways to remove customers around a seed."""

import numpy as np
from numba import int64

from neuhh.problems.vrp.insertion import detour
from neuhh.problems.vrp.plan import Plan, at, edit, remove
from neuhh.search.compiling import kernel
from neuhh.search.randomness import below, uniform

_LONGEST_STRING, _TIMED_LONGEST_STRING = 0.75, 1.0  # over the mean number removed
_SPLIT_SHARE, _TIMED_SPLIT_SHARE = 0.5, 0.1  # of the strings, those that keep a stretch
_FEW_KEPT, _MANY_KEPT = 3, 30
_CLUSTER_SHARE = 0.8
_ROUTES_TRIED = 16
_PASSING_DETOUR = 2.0  # in usual legs
_STRING_TICKS = 90


@kernel(forceinline=True)
def _host(plan: Plan, route: int) -> bool:
    """List a route as a host. Return False if it is one already."""
    if at(plan, route).marked:
        return False
    edit(plan, route).marked = True
    plan.hosts[plan.host_count] = route
    plan.host_count += 1
    return True


@kernel
def _remove_string(plan: Plan, customer: int, count: int, kept: int) -> None:
    """Of `count + kept` customers in a row that include this one, keep a stretch of `kept`."""
    depot = plan.network.customers
    first = last = customer
    missing = count + kept - 1
    for _ in range(below(plan.run, count + kept)):
        if at(plan, last).next >= depot:
            break
        last, missing = at(plan, last).next, missing - 1
    while missing > 0 and at(plan, first).previous < depot:
        first, missing = at(plan, first).previous, missing - 1
    if kept > 0:
        ahead = 1 + below(plan.run, count - 1)
        first, count = remove(plan, first, ahead), count - ahead
        for _ in range(kept):
            first = at(plan, first).next
    remove(plan, first, count)
    plan.work += _STRING_TICKS + 3 * (count + kept)


@kernel
def remove_strings(plan: Plan, seed: int, mean_removed: float) -> None:
    """Remove a string from each of a few routes near the seed (as in SISR)."""
    network, run = plan.network, plan.run
    longest = mean_removed * (_TIMED_LONGEST_STRING if network.timed else _LONGEST_STRING)
    longest = min(longest, network.customers / max(plan.route_count, 1))
    strings = int(1 + uniform(run) * (4 * mean_removed / (1 + longest) - 1))
    near = network.near[seed]
    for rank in range(-1, len(near)):
        customer = seed if rank < 0 else int64(near[rank])
        route = at(plan, customer).route
        plan.work += 2
        if route < network.customers or not _host(plan, route):
            continue
        size = int64(at(plan, route).size)
        count, kept = min(int(1 + uniform(run) * min(size, longest)), size), int64(0)
        if 1 < count < size and uniform(run) < (
            _TIMED_SPLIT_SHARE if network.timed else _SPLIT_SHARE
        ):
            most = int64(_MANY_KEPT if uniform(run) < 0.5 else _FEW_KEPT)
            kept = min(1 + below(run, most), size - count)
        _remove_string(plan, customer, count, kept)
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


@kernel
def add_passing_hosts(plan: Plan, seed: int) -> None:
    """Host some routes with room to spare that pass near the seed, to or from the depot."""
    network = plan.network
    demand = np.inf
    for customer in plan.absent[: plan.absent_count]:
        demand = min(demand, at(plan, customer).load)
    count = min(plan.open_count, _ROUTES_TRIED)
    start = below(plan.run, plan.open_count - count + 1)
    for route in plan.routes[start : start + count]:
        if at(plan, route).load + demand <= network.capacity:
            added = min(detour(plan, seed, route), detour(plan, seed, at(plan, route).previous))
            plan.work += 2 * network.offer_ticks
            if added < _PASSING_DETOUR * network.usual_leg:
                _host(plan, route)
    plan.work += 5 * count
