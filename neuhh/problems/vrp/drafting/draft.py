"""A copy of a few routes, its hosts, on which a step is tried. Most steps are then just dropped.

Each stop has a slot, which also holds the leg that leaves it. The slots of a host start with its
depot and follow the route, and never move: a change of order only relinks them.
"""

from typing import Any

import numpy as np
from numba import float32, int32, int64, uint64

from neuhh.problems.vrp.drafting.chart import MOST_LEGS, span
from neuhh.problems.vrp.drafting.tape import OUTSIDE, Tape, new_tape
from neuhh.problems.vrp.plan import Plan, at
from neuhh.problems.vrp.pricing import load_price
from neuhh.search.arrays import Integers, Numbers
from neuhh.search.compiling import kernel
from neuhh.search.lanes import LANES, aligned_zeros, counting, gather, load, repeat, splice, store
from neuhh.search.structs import Struct

_ROW = MOST_LEGS + 2 * LANES  # vectors run past the last slot
# Rows of one record, so that kernels need only one pointer.
_SHEET = np.dtype(
    [
        *((name, np.float32, _ROW) for name in ("x", "y", "next_x", "next_y")),
        ("leg", np.float32, _ROW),  # -inf in a vacant slot, which prices an insertion at +inf
        *((name, np.uint32, _ROW) for name in ("node", "host", "next")),
        # What the customer that is being inserted would add on each leg.
        *((name, np.float32, _ROW) for name in ("there", "onward", "cost")),
        # On leaving a slot: the time spent driving and serving, and the limits on the clock.
        *((name, np.float32, _ROW) for name in ("busy", "earliest", "latest")),
        ("path", np.uint32, _ROW),  # scratch: a host's slots, in order
        ("keys", np.int32, _ROW),  # of the absent; the last byte is the slot
        ("queue", np.uint32, _ROW),  # their slots, sorted
        ("overload", np.float32, LANES),  # by host: the load above the point where it starts to pay
    ]
)
_HOST = np.dtype(
    [
        *((name, np.uint32) for name in ("route", "slot", "size", "changed")),
        ("gap", np.int64),  # the slot before the first removal
        ("load", np.float64),
    ]
)


class Draft(Struct):
    plan: Plan
    tape: Tape
    sheets: Numbers  # just one
    hosts: Numbers  # up to one for each lane of a vector
    hosted_at: Integers  # by route: the last step in which it was a host
    step: int = 0
    host_count: int = 0
    ruined: int = 0  # the first hosts; the others only take customers in
    slot_count: int = 0
    absent_count: int = 0
    absent_load: float = 0.0
    added: float = 0.0  # length and vehicles, in the chart's units


def new_draft(plan: Plan) -> Draft:
    """Return a draft for a plan, with its own tape."""
    hosted_at = np.zeros(len(plan.nodes), np.int64)
    hosted_at[OUTSIDE] = np.iinfo(np.int64).max
    return Draft(
        plan=plan,
        tape=new_tape(plan),
        sheets=aligned_zeros((1,), _SHEET),
        hosts=np.zeros(LANES, _HOST),
        hosted_at=hosted_at,
    )


@kernel(forceinline=True)
def restart(draft: Draft) -> None:
    draft.step += 1
    draft.host_count = draft.ruined = draft.slot_count = draft.absent_count = 0
    draft.absent_load = draft.added = 0.0


@kernel(forceinline=True)
def can_host(draft: Draft, route: int) -> bool:
    """Return True if a route is not on the draft yet, and leaves room for the spare one."""
    return (
        draft.hosted_at[uint64(route)] < draft.step
        and draft.slot_count + at(draft.plan, route).size < MOST_LEGS - 2
        and draft.host_count < LANES - 1
    )


@kernel(forceinline=True)
def _enter(draft: Draft, route: int) -> Any:
    host, record = draft.hosts[uint64(draft.host_count)], at(draft.plan, route)
    host.route, host.size, host.load, host.changed = route, record.size, record.load, False
    host.slot = host.gap = draft.slot_count
    draft.hosted_at[uint64(route)] = draft.step
    draft.host_count += 1
    draft.slot_count += record.size + 1
    return host


@kernel(forceinline=True)
def add_host(draft: Draft, route: int) -> Any:
    """Copy a route from the tape, and return its record."""
    tape, sheet, number = draft.tape, draft.sheets[0], repeat(int32(draft.host_count))
    host = _enter(draft, route)
    slot, place = int64(host.slot), int64(tape.stretches[uint64(route)].start)
    # A bound that is read anew keeps LLVM from unrolling a short loop, which would add branches.
    while slot < draft.slot_count:
        store(sheet.x, slot, load(tape.x, place))
        store(sheet.y, slot, load(tape.y, place))
        store(sheet.next_x, slot, load(tape.x, place + 1))
        store(sheet.next_y, slot, load(tape.y, place + 1))
        store(sheet.leg, slot, load(tape.leg, place))
        store(sheet.node, slot, load(tape.node, place))
        store(sheet.host, slot, number)
        store(sheet.next, slot, counting(slot + 1))
        slot, place = slot + LANES, place + LANES
    return host


@kernel(forceinline=True)
def add_spare_host(draft: Draft) -> None:
    """End the draft with an empty route, whose leg is vacant if the whole fleet is in use."""
    plan, sheet, chart = draft.plan, draft.sheets[0], draft.plan.network.chart
    slot, depot, route = draft.slot_count, plan.network.customers, plan.routes[plan.open_count]
    leg = -chart.vehicle_cost if plan.route_count < plan.vehicles else -np.inf
    x, y = repeat(chart.x[uint64(depot)]), repeat(chart.y[uint64(depot)])
    store(sheet.x, slot, x)
    store(sheet.y, slot, y)
    store(sheet.next_x, slot, x)
    store(sheet.next_y, slot, y)
    store(sheet.leg, slot, splice(repeat(float32(leg)), 1, repeat(float32(-np.inf))))
    store(sheet.node, slot, repeat(int32(depot)))
    store(sheet.host, slot, repeat(int32(draft.host_count)))
    sheet.next[uint64(slot)], plan.tolls[uint64(route)] = slot + 1, 0.0
    _enter(draft, route)


@kernel(forceinline=True)
def is_depot(draft: Draft, slot: int) -> bool:
    """Return True for a depot's slot. A route may end at any of them."""
    return bool(draft.sheets[0].node[uint64(slot)] == draft.plan.network.customers)


@kernel(forceinline=True)
def link(draft: Draft, tail: int, head: int, x: float, y: float, empty: bool) -> float:
    """Let a slot lead to another, which lies at (x, y), and return the leg.

    The leg of an empty route is the vehicle that it saves.
    """
    sheet, chart, own = draft.sheets[0], draft.plan.network.chart, uint64(tail)
    leg = float32(-chart.vehicle_cost) if empty else span(chart, sheet.x[own], sheet.y[own], x, y)
    sheet.next[own], sheet.next_x[own], sheet.next_y[own], sheet.leg[own] = head, x, y, leg
    return float(leg)


@kernel(forceinline=True)
def cut(draft: Draft, host: Any, first: int, count: int, order: int, noise: int) -> None:
    """Make `count` stops of the last host absent, from its stop number `first` on."""
    tape, sheet, chart = draft.tape, draft.sheets[0], draft.plan.network.chart
    tail = host.slot + first - 1
    before = tape.stretches[host.route].start + first - 1
    known, done = draft.absent_count, 0
    draft.absent_count += count
    while known + done < draft.absent_count:
        slot, place = tail + 1 + done, before + 1 + done
        vacated = splice(repeat(float32(-np.inf)), count - done, load(tape.leg, place))
        store(sheet.leg, slot, vacated)
        ranks = gather(chart.ranks[uint64(order)], tape.node, place)
        store(sheet.keys, known + done, ranks | load(chart.ties, noise + slot) | counting(slot))
        done += LANES
    start, last, after = uint64(before), uint64(before + count), uint64(before + count + 1)
    leg = link(draft, tail, tail + count + 1, tape.x[after], tape.y[after], count == host.size)
    draft.added += leg - (tape.driven[after] - tape.driven[start])
    taken = tape.carried[last] - tape.carried[start]
    host.load -= taken
    draft.absent_load += taken
    host.changed = True


@kernel(forceinline=True)
def host_price(draft: Draft, host: Any, load: float) -> float:
    """Return the change in the plan's penalty if a host ends up with this load."""
    route = int64(host.route)
    return load_price(draft.plan, route, load - at(draft.plan, route).load)
