"""Time windows on a draft. Each slot knows its earliest and its latest departure.

These times only guide the insertion: `keep` checks the finished routes exactly.
"""

from typing import Any

import numpy as np
from numba import float32, int64, uint64

from neuhh.problems.vrp.drafting.draft import Draft, is_depot
from neuhh.problems.vrp.plan import larger, smaller
from neuhh.search import lanes
from neuhh.search.compiling import kernel
from neuhh.search.lanes import LANES, if_less, load, repeat, splice, store

_HOST_TICKS, _STOP_TICKS = 12, 3


@kernel
def time_host(draft: Draft, host: Any) -> None:
    """Work out the times of a host's stops, along the route and then back."""
    sheet, windows = draft.sheets[0], draft.plan.network.chart.windows
    slot, count, busy, waited = host.slot, 0, float32(0), float32(0)
    while True:
        sheet.busy[slot], sheet.earliest[slot] = busy, busy + waited
        sheet.path[uint64(count)], count = slot, count + 1
        busy, slot = busy + sheet.leg[slot], sheet.next[slot]
        if is_depot(draft, slot):
            break
        window = windows[sheet.node[slot]]
        waited = larger(waited, window.ready - busy)
        busy += window.service
    spare = windows[-1].due - busy
    draft.plan.work += _HOST_TICKS + _STOP_TICKS * count
    while count > 0:
        count -= 1
        slot = sheet.path[uint64(count)]
        window = windows[sheet.node[slot]]
        sheet.latest[slot] = sheet.busy[slot] + spare
        spare = smaller(spare, window.due + window.service - sheet.busy[slot])


@kernel(forceinline=True)
def reaches(draft: Draft, tail: int, other_tail: int, leg: float) -> bool:
    """Return True if `tail` may go on, by this leg, with the stops after `other_tail`."""
    sheet, other = draft.sheets[0], uint64(other_tail)
    return bool(sheet.earliest[uint64(tail)] + leg <= sheet.latest[other] + sheet.leg[other])


@kernel(forceinline=True)
def if_on_time(draft: Draft, window: Any, start: int, there: Any, onward: Any, cost: Any) -> Any:
    """Return a vector of insertion costs, made infinite on the legs where someone would be late."""
    sheet = draft.sheets[0]
    begins = lanes.larger(load(sheet.earliest, start) + there, repeat(window.ready))
    deadline = load(sheet.latest, start) + load(sheet.leg, start) - repeat(window.service) - onward
    deadline = lanes.smaller(deadline, repeat(window.due))
    return if_less(deadline, begins, repeat(float32(np.inf)), cost)


@kernel(forceinline=True)
def make_time_for(draft: Draft, own: int, tail: int) -> None:
    """Renew a host's times for the customer in slot `own`, which is about to follow `tail`.

    A visit can only delay the stops after it and hurry those before it. Their `busy` times tell
    which are which, and how far off, so no link is followed.
    """
    sheet, number = draft.sheets[0], int64(draft.sheets[0].host[tail])
    window = draft.plan.network.chart.windows[sheet.node[own]]
    there, onward, pivot = sheet.there[tail], sheet.onward[tail], sheet.busy[tail]
    earliest = larger(sheet.earliest[tail] + there, window.ready) + window.service
    latest = sheet.latest[tail] + sheet.leg[tail] - onward
    busy = pivot + there + window.service
    delay = there + window.service + onward - sheet.leg[tail]
    tail_latest = smaller(window.due, latest - window.service) - there
    neither, start = repeat(float32(np.nan)), 0
    pivots = splice(neither, number, splice(repeat(pivot), number + 1, neither))
    while start < draft.slot_count:
        middle, old = lanes.look_up(pivots, load(sheet.host, start)), load(sheet.busy, start)
        early, late = load(sheet.earliest, start), load(sheet.latest, start)
        new = old + repeat(delay)
        delayed = lanes.larger(early, new + repeat(earliest - busy))
        hurried = lanes.smaller(late, old + repeat(tail_latest - pivot))
        store(sheet.busy, start, if_less(middle, old, new, old))
        store(sheet.earliest, start, if_less(middle, old, delayed, early))
        store(sheet.latest, start, if_less(old, middle, hurried, late))
        start += LANES
    sheet.busy[own], sheet.earliest[own], sheet.latest[own] = busy, earliest, latest
    sheet.latest[tail] = tail_latest
