"""The solution that an operator works on: linked routes whose edits can be undone.

Nodes 0 to n - 1 are the customers. Each route is a ring through its own copy of the depot, a node
from n upwards, which also names the route. A leg is named by its tail, the node that it leaves.

Constants are passed as `int64(1)` or `boolean(0)`, or numba compiles the callee for each literal.
"""

from typing import Any

import numpy as np
from numba import int64, uint64

from neuhh.problems.vrp.network import Network, distance
from neuhh.search.arrays import Integers, Numbers, Reals
from neuhh.search.compiling import kernel
from neuhh.search.lanes import aligned_zeros
from neuhh.search.run import Run, spend
from neuhh.search.structs import Struct

# One cache line. An absent customer is its own route, and its leg of -inf prices every insertion
# beside it at +inf, which saves the scans a test.
NODE = np.dtype(
    [
        ("next", np.int64),
        ("previous", np.int64),
        ("route", np.int64),
        ("leg", np.float64),  # the distance to `next`
        ("load", np.float64),  # a customer's demand, or a route's total
        ("leave", np.float64),  # the earliest departure
        ("latest", np.float64),  # the latest arrival that keeps the rest of the route on time
        ("size", np.int32),  # of a route
        ("late", np.bool_),  # of a route
        ("touched", np.bool_),
        ("marked", np.bool_),  # scratch for an operator; cleared by `commit` and `undo`
    ],
    align=True,
)

_LINK_TICKS = 22
_RETIME_TICKS = 7
_REWRITE_TICKS = 10
_JOURNAL_TICKS = 3


class Plan(Struct):
    """Routes, their totals, and a copy of both as they were at the last `commit`."""

    run: Run
    network: Network
    nodes: Numbers
    saved: Numbers
    touched: Integers  # the nodes that differ from `saved`
    routes: Integers  # all depot copies; the first `open_count` are in use
    place: Integers  # of each depot copy in `routes`
    absent: Integers  # the customers that wait for insertion
    gaps: Integers  # tails of the legs that removals left
    hosts: Integers  # routes whose depot legs are offered to every absent customer
    sequences: Integers  # two rows of scratch
    tolls: Reals  # by route: the price of a unit of load when it is just full
    customers: int  # that it serves: all, unless it holds a region
    vehicles: int  # that it may use
    touched_count: int = 0
    absent_count: int = 0
    gap_count: int = 0
    host_count: int = 0
    open_count: int = 0  # between commits this includes emptied routes
    route_count: int = 0
    late_count: int = 0
    length: float = 0.0
    excess: float = 0.0  # load above capacity, summed over the routes
    saved_route_count: int = 0
    saved_late_count: int = 0
    saved_length: float = 0.0
    saved_excess: float = 0.0
    price: float = 0.0  # of a unit of excess; 0 while capacity is elastic
    stiffness: float = 0.0  # how a toll rises with each unit of load; 0 unless capacity is elastic
    give: float = 0.0  # its inverse, or 0
    pull: float = 0.0  # how a unit of load gets dearer with each unit of spare room
    strain: float = 0.0  # the elastic penalty added since the last commit
    priced_at: int = 0  # in ticks
    until_blink: int = 0
    work: int = 0  # ticks not yet charged


def new_plan(run: Run, network: Network) -> Plan:
    """Return a plan that must be cleared or loaded before use."""
    customers = network.customers
    count = 3 * customers + 4  # every route may be emptied and opened anew before a commit
    nodes, saved = aligned_zeros((count,), NODE), aligned_zeros((count,), NODE)
    nodes["next"] = nodes["previous"] = nodes["route"] = np.arange(count)
    nodes["load"][:customers] = network.demand[:customers]
    nodes["leave"], nodes["latest"] = network.ready[customers], network.due[customers]
    saved[:] = nodes
    return Plan(
        run=run,
        network=network,
        nodes=nodes,
        saved=saved,
        touched=np.zeros(count + 1, np.int64),
        routes=np.arange(customers, count),
        place=np.arange(count) - customers,
        absent=np.zeros(customers, np.int64),
        gaps=np.zeros(2 * count, np.int64),
        hosts=np.zeros(count, np.int64),
        sequences=np.zeros((2, customers + 1), np.int64),
        tolls=np.zeros(count),
        customers=customers,
        vehicles=network.vehicles,
        price=network.highest_price,
    )


@kernel(forceinline=True)
def larger(first: float, second: float) -> float:
    """`max` without its care for NaN: one instruction."""
    return first if first > second else second


@kernel(forceinline=True)
def smaller(first: float, second: float) -> float:
    """`min` without its care for NaN."""
    return first if first < second else second


@kernel(forceinline=True)
def at(plan: Plan, node: int) -> Any:
    """Return a node's record, for reading. The unsigned index spares numba's wraparound test."""
    return plan.nodes[uint64(node)]


@kernel(forceinline=True)
def edit(plan: Plan, node: int) -> Any:
    """Return a node's record, for writing."""
    record = plan.nodes[uint64(node)]
    plan.touched[uint64(plan.touched_count)] = node
    plan.touched_count += not record.touched
    record.touched = True
    return record


@kernel
def charge(plan: Plan) -> bool:
    """Charge the run for the work done so far. Return True once the run is over."""
    work, plan.work = plan.work, 0
    return spend(plan.run, work)


@kernel(forceinline=True)
def plain_cost(plan: Plan) -> float:
    """Return the distance plus the cost of the vehicles."""
    return plan.length + plan.network.vehicle_cost * plan.route_count


@kernel(forceinline=True)
def breaches(plan: Plan) -> int:
    """Return how many routes are late or beyond the fleet."""
    return plan.late_count + max(plan.route_count - plan.vehicles, 0)


@kernel(forceinline=True)
def penalised_cost(plan: Plan) -> float:
    """Return what the search minimises."""
    overload = plan.price * plan.excess + plan.strain
    return plain_cost(plan) + overload + plan.network.breach_cost * breaches(plan)


@kernel(forceinline=True)
def toll_at(plan: Plan, route: int, load: float) -> float:
    """Return the price of one more unit on a route with this load, while capacity is elastic."""
    return larger(plan.tolls[uint64(route)] + plan.stiffness * (load - plan.network.capacity), 0.0)


@kernel(forceinline=True)
def elastic_price(plan: Plan, route: int, load: float) -> float:
    """Return the penalty on a route with this load, counted from where its toll starts."""
    beyond = load - plan.network.capacity + plan.tolls[uint64(route)] * plan.give
    return 0.5 * beyond * beyond * (plan.stiffness if beyond > 0 else -plan.pull)


@kernel(forceinline=True)
def load_price(plan: Plan, route: int, added: float) -> float:
    """Return the change in penalty from adding a load, perhaps negative, to a route."""
    load, capacity = at(plan, route).load, plan.network.capacity
    if plan.stiffness > 0:
        return elastic_price(plan, route, load + added) - elastic_price(plan, route, load)
    return plan.price * (larger(load + added, capacity) - larger(load, capacity))


@kernel(forceinline=True)
def shift_price(plan: Plan, source: int, target: int, load: float) -> float:
    """Return the change in penalty from moving a load, perhaps negative, between routes."""
    if source == target:
        return 0.0
    return load_price(plan, source, -load) + load_price(plan, target, load)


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
    plan.work += _LINK_TICKS + _JOURNAL_TICKS * count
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


@kernel(forceinline=True)
def _forget_edits(plan: Plan) -> None:
    plan.work += _JOURNAL_TICKS * plan.touched_count
    plan.touched_count = plan.gap_count = plan.host_count = 0
    plan.open_count, plan.strain = plan.route_count, 0.0


@kernel
def commit(plan: Plan) -> None:
    """Keep the edits since the last commit, and close the routes that they emptied."""
    for node in plan.touched[: plan.touched_count]:
        record = at(plan, node)
        record.touched = record.marked = False
        plan.saved[uint64(node)] = record
        if node >= plan.network.customers and record.size == 0:
            place = plan.place[node]
            if place < plan.open_count:
                plan.open_count -= 1
                last = plan.routes[plan.open_count]
                plan.routes[place], plan.routes[plan.open_count] = last, node
                plan.place[last], plan.place[node] = place, plan.open_count
    plan.saved_length, plan.saved_excess = plan.length, plan.excess
    plan.saved_route_count, plan.saved_late_count = plan.route_count, plan.late_count
    _forget_edits(plan)


@kernel
def undo(plan: Plan) -> None:
    """Return to the last commit, and empty the list of the absent."""
    for node in plan.touched[: plan.touched_count]:
        plan.nodes[uint64(node)] = plan.saved[uint64(node)]
    plan.length, plan.excess = plan.saved_length, plan.saved_excess
    plan.route_count, plan.late_count = plan.saved_route_count, plan.saved_late_count
    plan.absent_count = 0
    _forget_edits(plan)


@kernel
def settle(plan: Plan, limit: float) -> bool:
    """Commit if the penalised cost is at most `limit`, else undo. Return True for a commit."""
    if plan.absent_count == 0 and penalised_cost(plan) <= limit:
        commit(plan)
        return True
    undo(plan)
    return False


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
