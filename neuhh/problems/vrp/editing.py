"""Edits of a plan's routes, each of which keeps its totals and times up to date."""

import numpy as np
from numba import int64, uint64

from neuhh.problems.vrp.network import distance
from neuhh.problems.vrp.plan import JOURNAL_TICKS, Plan, at, commit, edit, larger, smaller
from neuhh.problems.vrp.pricing import load_price
from neuhh.search.compiling import kernel

_LINK_TICKS = 22
_RETIME_TICKS = 7
_REWRITE_TICKS = 10


@kernel(forceinline=True)
def join(plan: Plan, tail: int, head: int) -> None:
    """Link two nodes. The caller counts the length."""
    record = edit(plan, tail)
    record.next, record.leg = head, distance(plan.network, tail, head)
    edit(plan, head).previous = tail


@kernel(forceinline=True)
def resize(plan: Plan, route: int, customers: int, load: float) -> None:
    """Count customers and load, perhaps negative, as added to a route."""
    record, capacity = edit(plan, route), plan.network.capacity
    plan.excess += larger(record.load + load, capacity) - larger(record.load, capacity)
    if plan.stiffness > 0:
        plan.strain += load_price(plan, route, load)
    plan.route_count += int(record.size + customers > 0) - int(record.size > 0)
    record.load += load
    record.size += customers


@kernel
def _retime(plan: Plan, route: int, first: int, last: int) -> None:
    """Renew departures from `first` onwards and deadlines from `last` back, while they change."""
    network, steps = plan.network, 2
    node, before = first, at(plan, at(plan, first).previous)
    arrival = before.leave + before.leg
    while node < network.customers:
        index = uint64(node)
        leave = larger(arrival, network.ready[index]) + network.service[index]
        if leave == at(plan, node).leave:
            break
        record = edit(plan, node)
        record.leave, arrival, node, steps = leave, leave + record.leg, record.next, steps + 1
    node, latest = last, at(plan, at(plan, last).next).latest
    while node < network.customers:
        index = uint64(node)
        latest = smaller(network.due[index], latest - at(plan, node).leg - network.service[index])
        if latest < network.ready[index]:
            latest = -np.inf
        if latest == at(plan, node).latest:
            break
        record = edit(plan, node)
        record.latest, node, steps = latest, record.previous, steps + 1
    depot = at(plan, route)
    late = depot.leave + depot.leg > at(plan, depot.next).latest
    plan.late_count += int(late) - int(depot.late)
    depot.late = late
    plan.work += _RETIME_TICKS * steps


@kernel
def retime_route(plan: Plan, route: int) -> None:
    """Renew all the times of a route that was just linked, if the instance has any."""
    if plan.network.timed:
        node = at(plan, route).next
        while node != route:
            record = at(plan, node)
            record.leave, record.latest, node = np.nan, np.nan, record.next
        _retime(plan, route, at(plan, route).next, at(plan, route).previous)


@kernel(forceinline=True)
def _make_absent(plan: Plan, customer: int) -> None:
    record = edit(plan, customer)
    record.next = record.previous = record.route = customer
    record.leg = -np.inf
    plan.absent[uint64(plan.absent_count)] = customer
    plan.absent_count += 1


@kernel
def remove(plan: Plan, first: int, count: int) -> int:
    """Make `count` customers in a row absent, from `first` on. Return the node after them."""
    route, tail = at(plan, first).route, at(plan, first).previous
    node, length, load = first, at(plan, tail).leg, 0.0
    for _ in range(count):
        record = at(plan, node)
        length, load, following = length + record.leg, load + record.load, record.next
        _make_absent(plan, node)
        node = following
    join(plan, tail, node)
    plan.length += at(plan, tail).leg - length
    resize(plan, route, -count, -load)
    plan.gaps[plan.gap_count] = tail
    plan.gap_count += 1
    plan.work += _LINK_TICKS + JOURNAL_TICKS * count
    if plan.network.timed:
        _retime(plan, route, node, tail)
    return node


@kernel
def insert(plan: Plan, customer: int, tail: int) -> None:
    """Put an absent customer after `tail`. The caller takes it off the list of the absent."""
    before, record = at(plan, tail), at(plan, customer)
    head, old_leg = before.next, before.leg
    join(plan, tail, customer)
    join(plan, customer, head)
    record.route = before.route
    plan.length += before.leg + record.leg - old_leg
    resize(plan, record.route, int64(1), record.load)
    plan.work += _LINK_TICKS
    if plan.network.timed:
        record.leave = record.latest = np.nan
        _retime(plan, record.route, customer, customer)


@kernel
def open_route(plan: Plan) -> int:
    """Return an empty route."""
    route = plan.routes[plan.open_count]
    plan.open_count += 1
    plan.tolls[route] = 0.0
    edit(plan, route)
    return route


@kernel
def gather(plan: Plan, row: int, count: int, node: int, backwards: bool) -> int:
    """Append the customers from `node` to the depot to a row of `sequences`; return its length."""
    while node < plan.network.customers:
        plan.sequences[row, count] = node
        node = at(plan, node).previous if backwards else at(plan, node).next
        count += 1
        plan.work += 2
    return count


@kernel
def vacate(plan: Plan, route: int) -> None:
    """Empty a route whose customers the caller is about to `fill` in again."""
    depot = at(plan, route)
    node = depot.next
    plan.length -= depot.leg
    while node != route:
        plan.length -= at(plan, node).leg
        node = at(plan, node).next
    resize(plan, route, -int64(depot.size), -depot.load)
    plan.late_count -= depot.late
    depot.next, depot.previous, depot.leg, depot.late = route, route, 0.0, False


@kernel
def fill(plan: Plan, route: int, row: int, count: int) -> None:
    """Make an empty route visit the first `count` customers in a row of `sequences`."""
    tail, load = route, 0.0
    for index in range(count + 1):
        head = plan.sequences[row, index] if index < count else route
        join(plan, tail, head)
        plan.length += at(plan, tail).leg
        if index < count:
            at(plan, head).route = route
            load += at(plan, head).load
        tail = head
    resize(plan, route, count, load)
    plan.work += _LINK_TICKS + _REWRITE_TICKS * count
    retime_route(plan, route)


@kernel
def clear(plan: Plan) -> None:
    """Close every route and make every customer absent."""
    for route in plan.routes[: plan.open_count]:
        vacate(plan, route)
    plan.length, plan.absent_count = 0.0, 0
    plan.customers, plan.vehicles = plan.network.customers, plan.network.vehicles
    for customer in range(plan.network.customers):
        _make_absent(plan, customer)
    commit(plan)
