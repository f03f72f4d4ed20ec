"""The solution that an operator works on: linked routes whose edits can be undone.

Nodes 0 to n - 1 are the customers. Each route is a ring through its own copy of the depot, a node
from n upwards, which also names the route. A leg is named by its tail, the node that it leaves.

Constants are passed as `int64(1)` or `boolean(0)`, or numba compiles the callee for each literal.
"""

from typing import Any

import numpy as np
from numba import uint64

from neuhh.problems.vrp.network import Network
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

JOURNAL_TICKS = 3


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
def _forget_edits(plan: Plan) -> None:
    plan.work += JOURNAL_TICKS * plan.touched_count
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
