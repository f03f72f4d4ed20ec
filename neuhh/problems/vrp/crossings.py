"""Cutting two legs and joining the ends the other way: 2-opt in a route, 2-opt* between two."""

import numpy as np
from numba import boolean, int64

from neuhh.problems.vrp.editing import fill, gather, vacate
from neuhh.problems.vrp.network import distance
from neuhh.problems.vrp.plan import Plan, at
from neuhh.problems.vrp.pricing import shift_price
from neuhh.search.compiling import kernel


@kernel(forceinline=True)
def crossing_delta(plan: Plan, first: int, second: int, reverse: bool) -> float:
    """Return the change in length from `cross`; infinite if a plain crossing would be late.

    With `reverse` it is only an estimate: it assumes symmetric distances and no time windows.
    """
    network, one, two = plan.network, at(plan, first), at(plan, second)
    if reverse:
        added = distance(network, first, second) + distance(network, one.next, two.next)
        return added - one.leg - two.leg
    out, back = distance(network, first, two.next), distance(network, second, one.next)
    if network.timed and (
        one.leave + out > at(plan, two.next).latest or two.leave + back > at(plan, one.next).latest
    ):
        return np.inf
    return out + back - one.leg - two.leg


@kernel
def _load_up_to(plan: Plan, node: int) -> float:
    load = 0.0
    while node < plan.network.customers:
        load, node = load + at(plan, node).load, at(plan, node).previous
        plan.work += 2
    return load


@kernel
def crossing_price(plan: Plan, first: int, second: int, reverse: bool) -> float:
    """Return the change in the penalty on loads from crossing two different routes."""
    route, other = at(plan, first).route, at(plan, second).route
    head, other_head = _load_up_to(plan, first), _load_up_to(plan, second)
    received = other_head if reverse else at(plan, other).load - other_head
    return shift_price(plan, other, route, head + received - at(plan, route).load)


@kernel
def _flip(plan: Plan, row: int, start: int, stop: int) -> None:
    items = plan.sequences[row]
    for step in range((stop - start) // 2):
        left, right = start + step, stop - 1 - step
        items[left], items[right] = items[right], items[left]


@kernel
def cross(plan: Plan, first: int, second: int, reverse: bool) -> None:
    """Cut the legs that leave two nodes, and exchange the routes' tails.

    With `reverse`, join the two nodes to each other instead; within one route it always does.
    """
    one, two = at(plan, first), at(plan, second)
    route, other = one.route, two.route
    zero, second_row, backwards, forwards = int64(0), int64(1), boolean(1), boolean(0)
    head = gather(plan, zero, zero, first, backwards)
    other_head = gather(plan, second_row, zero, one.next if reverse else second, not reverse)
    if route == other:
        other_head = gather(plan, zero, zero, second, backwards)
        count = gather(plan, zero, zero, at(plan, route).next, forwards)
        _flip(plan, zero, min(head, other_head), max(head, other_head))
    else:
        _flip(plan, zero, zero, head)
        _flip(plan, second_row, zero, other_head)
        count = gather(plan, zero, head, second if reverse else two.next, reverse)
        rest = gather(plan, second_row, other_head, two.next if reverse else one.next, forwards)
        vacate(plan, other)
    vacate(plan, route)
    fill(plan, route, zero, count)
    if route != other:
        fill(plan, other, second_row, rest)
