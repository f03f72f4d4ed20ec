"""Granular local search: relocate, swap, 2-opt, 2-opt* and SWAP* among neighbours."""

import numpy as np
from numba import boolean, int64

from neuhh.problems.vrp.crossings import cross, crossing_delta, crossing_price
from neuhh.problems.vrp.editing import insert, remove
from neuhh.problems.vrp.insertion import detour
from neuhh.problems.vrp.network import distance
from neuhh.problems.vrp.plan import Plan, at
from neuhh.problems.vrp.pricing import penalised_cost, settle, shift_price
from neuhh.search.compiling import kernel

_SWAP_REACH = 3  # SWAP* tries this many legs on either side of the place that it frees
_PAIR_OFFERS = 9


@kernel(forceinline=True)
def _removal_gain(plan: Plan, customer: int) -> float:
    record = at(plan, customer)
    shortcut = distance(plan.network, record.previous, record.next)
    return at(plan, record.previous).leg + record.leg - shortcut


@kernel
def _relocate(plan: Plan, customer: int, neighbour: int, allowance: float) -> bool:
    one, two = at(plan, customer), at(plan, neighbour)
    shift = shift_price(plan, one.route, two.route, one.load)
    allowance += _removal_gain(plan, customer) - shift
    for tail in (neighbour, two.previous):
        if tail != customer and tail != one.previous and detour(plan, customer, tail) < allowance:
            remove(plan, customer, int64(1))
            insert(plan, customer, tail)
            return True
    return False


@kernel
def _cross(plan: Plan, first: int, second: int, reverse: bool, allowance: float) -> bool:
    allowance -= crossing_delta(plan, first, second, reverse)
    if allowance <= 0:
        return False
    if at(plan, first).route == at(plan, second).route:
        if not reverse or at(plan, first).next == second or at(plan, second).next == first:
            return False
    elif crossing_price(plan, first, second, reverse) >= allowance:
        return False
    cross(plan, first, second, reverse)
    return True


@kernel
def _best_leg_around(plan: Plan, customer: int, leaving: int) -> tuple[float, int]:
    """Return the least detour, and its tail, in the route that `leaving` is about to leave."""
    network, record = plan.network, at(plan, leaving)
    before, after, depot = record.previous, record.next, record.route
    least = distance(network, before, customer) + distance(network, customer, after)
    least, chosen = least - distance(network, before, after), before
    if network.timed and (
        at(plan, before).leave > network.due[customer]
        or network.ready[customer] > at(plan, after).latest
    ):
        least = np.inf
    for _ in range(_SWAP_REACH):
        if before != depot:
            before = at(plan, before).previous
            added = detour(plan, customer, before)
            if added < least:
                least, chosen = added, before
        if after != depot:
            added = detour(plan, customer, after)
            if added < least:
                least, chosen = added, after
            after = at(plan, after).next
    plan.work += 2 * _SWAP_REACH * network.offer_ticks
    return least, chosen


@kernel
def _swap(plan: Plan, customer: int, neighbour: int, allowance: float) -> bool:
    """Exchange two customers of different routes, each going to its best place nearby."""
    one, two = at(plan, customer), at(plan, neighbour)
    if one.route == two.route:
        return False
    allowance += _removal_gain(plan, customer) + _removal_gain(plan, neighbour)
    allowance -= shift_price(plan, one.route, two.route, one.load - two.load)
    if allowance <= 0:
        return False
    added, tail = _best_leg_around(plan, customer, neighbour)
    if added >= allowance:
        return False
    other_added, other_tail = _best_leg_around(plan, neighbour, customer)
    if added + other_added >= allowance:
        return False
    remove(plan, customer, int64(1))
    remove(plan, neighbour, int64(1))
    insert(plan, customer, tail)
    insert(plan, neighbour, other_tail)
    return True


@kernel
def _try_pair(plan: Plan, customer: int, neighbour: int, allowance: float) -> bool:
    """Make the first move between two customers whose estimate is within the allowance."""
    before, other_before = at(plan, customer).previous, at(plan, neighbour).previous
    may_turn = plan.network.reversible or at(plan, customer).route == at(plan, neighbour).route
    return (
        _cross(plan, customer, other_before, boolean(0), allowance)
        or (may_turn and _cross(plan, customer, neighbour, may_turn, allowance))
        or (may_turn and _cross(plan, before, other_before, may_turn, allowance))
        or _relocate(plan, customer, neighbour, allowance)
        or _swap(plan, customer, neighbour, allowance)
    )


@kernel
def move_customer(plan: Plan, customer: int, neighbours: int, allowance: float) -> bool:
    """Make one move with a near neighbour. Each is priced by an estimate, then judged exactly."""
    limit = penalised_cost(plan) + allowance
    plan.work += 30
    for neighbour in plan.network.near[customer, :neighbours]:
        plan.work += 20 + _PAIR_OFFERS * plan.network.offer_ticks
        if _try_pair(plan, customer, int64(neighbour), allowance):
            plan.absent_count = 0
            if settle(plan, limit):
                return True
    return False
