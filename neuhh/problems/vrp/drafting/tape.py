"""A plan's routes laid end to end in arrays, from which a draft copies them a vector at a time.

While the tape is in use, the plan keeps count of loads and length, but its links are out of date.
"""

import numpy as np
from numba import int64, uint64

from neuhh.problems.vrp.drafting.chart import MOST_LEGS, span
from neuhh.problems.vrp.editing import join, retime_route
from neuhh.problems.vrp.plan import Plan, at, commit
from neuhh.problems.vrp.pricing import breaches
from neuhh.search.arrays import Integers, Numbers, Reals
from neuhh.search.compiling import kernel
from neuhh.search.structs import Struct

OUTSIDE = 0  # the route of a customer that the plan does not serve

_LONGEST_ROUTE = 110  # so that two fit on a draft
_ROOM_TO_GROW = 6
_PER_ROUTE = _ROOM_TO_GROW + 2
_RESERVE = 2 * MOST_LEGS  # more than one step can write
_STOP = np.dtype([("place", np.uint32), ("route", np.uint32)])
_STRETCH = np.dtype([("start", np.uint32), ("room", np.uint32)])
_UNROLL_TICKS, _ROLL_UP_TICKS = 6, 8


class Tape(Struct):
    plan: Plan
    # By place. Each route starts and ends with the depot.
    node: Integers
    x: Reals
    y: Reals
    leg: Reals
    carried: Reals  # the load up to and including this stop
    driven: Reals  # the length up to it
    stops: Numbers  # by customer
    stretches: Numbers  # by route
    used: int = 0


def new_tape(plan: Plan) -> Tape:
    """Return an empty tape, long enough for any sensible solution."""
    network = plan.network
    places = 2 * (network.customers + _PER_ROUTE * 2 * network.fewest_routes) + 8 * _RESERVE
    x, y, leg = np.zeros((3, places), np.float32)
    return Tape(
        plan=plan,
        node=np.zeros(places, np.uint32),
        x=x,
        y=y,
        leg=leg,
        carried=np.zeros(places),
        driven=np.zeros(places),
        stops=np.zeros(network.customers + 1, _STOP),
        stretches=np.zeros(len(plan.nodes), _STRETCH),
    )


@kernel
def can_unroll(tape: Tape) -> bool:
    """Return True if the plan can be drafted."""
    plan, longest = tape.plan, 0
    for route in plan.routes[: plan.open_count]:
        longest = max(longest, at(plan, route).size)
    return (
        plan.network.draftable
        and breaches(plan) == 0
        and longest <= _LONGEST_ROUTE
        and plan.customers + _PER_ROUTE * plan.route_count < len(tape.node) - 2 * _RESERVE
    )


@kernel(forceinline=True)
def is_full(tape: Tape) -> bool:
    """Return True if the tape must be rolled up and unrolled before another step."""
    return tape.used > len(tape.node) - _RESERVE


@kernel(forceinline=True)
def reserve(tape: Tape, route: int, size: int) -> None:
    """Give a route a new stretch at the end."""
    stretch = tape.stretches[uint64(route)]
    stretch.start, stretch.room = tape.used, size + _ROOM_TO_GROW
    tape.used += size + _PER_ROUTE


@kernel(forceinline=True)
def write_stop(
    tape: Tape, place: int, node: int, route: int, leg: float, totals: tuple[float, float]
) -> tuple[float, float]:
    """Write a stop and its leg. `totals` are the load and length so far; return the new ones."""
    network, index, own = tape.plan.network, uint64(place), uint64(node)
    carried, driven = totals[0] + network.demand[own], totals[1]
    tape.node[index], tape.leg[index] = node, leg
    tape.x[index], tape.y[index] = network.chart.x[own], network.chart.y[own]
    tape.carried[index], tape.driven[index] = carried, driven
    tape.stops[own].place, tape.stops[own].route = place, route
    return carried, driven + leg


@kernel
def unroll(tape: Tape) -> None:
    """Copy the plan's routes to the tape."""
    plan, chart, depot = tape.plan, tape.plan.network.chart, tape.plan.network.customers
    tape.used = 0
    for route in plan.routes[: plan.open_count]:
        start, node, totals = tape.used, route, (0.0, 0.0)
        reserve(tape, route, int64(at(plan, route).size))
        for place in range(start, start + at(plan, route).size + 2):
            tail, head = min(node, depot), min(at(plan, node).next, depot)
            leg = span(chart, chart.x[tail], chart.y[tail], chart.x[head], chart.y[head])
            totals, node = write_stop(tape, place, tail, route, leg, totals), at(plan, node).next
    plan.work += _UNROLL_TICKS * plan.customers


@kernel
def relink(tape: Tape, route: int) -> float:
    """Renew a route's links and times in the plan, and return its exact length."""
    plan, tail, length = tape.plan, route, 0.0
    first, size = tape.stretches[route].start + 1, at(plan, route).size
    for index in range(size + 1):
        head = int64(tape.node[first + index]) if index < size else route
        join(plan, tail, head)
        at(plan, head).route = route
        tail, length = head, length + at(plan, tail).leg
    retime_route(plan, route)
    return length


@kernel
def roll_up(tape: Tape) -> None:
    """Bring the plan up to date. The tape stays valid until the plan is edited."""
    plan = tape.plan
    plan.length = 0.0
    for route in plan.routes[: plan.open_count]:
        plan.length += relink(tape, route)
    commit(plan)
    plan.work += _ROLL_UP_TICKS * plan.customers
