"""Greedy insertion on a draft: each absent customer is offered every leg, eight at a time."""

from typing import Any

import numpy as np
from numba import float32, int32, int64, uint64

from neuhh.problems.vrp.drafting.chart import DOUBT, MOST_LEGS, NOISE_PERIOD, spans
from neuhh.problems.vrp.drafting.draft import Draft, host_price
from neuhh.problems.vrp.drafting.timing import if_on_time, make_time_for
from neuhh.search import lanes
from neuhh.search.compiling import kernel
from neuhh.search.lanes import LANES, counting, least, load, repeat, splice, store

_SLOT_BITS = MOST_LEGS - 1
_LAST_KEY = np.iinfo(np.int32).max
_NOISE_STRIDE = MOST_LEGS + 1
_CUSTOMER_TICKS = 22


@kernel(forceinline=True)
def _sort_absent(draft: Draft) -> None:
    """Queue the absent by key. Counting the smaller keys has no branch to mispredict."""
    sheet, index, last = draft.sheets[0], 0, repeat(int32(_LAST_KEY))
    store(sheet.keys, draft.absent_count, last)
    store(sheet.keys, draft.absent_count + LANES, last)
    first, second = load(sheet.keys, 0), load(sheet.keys, LANES)
    while index < draft.absent_count:
        key = sheet.keys[uint64(index)]
        rank = lanes.count_less(first, repeat(key)) + lanes.count_less(second, repeat(key))
        start = 2 * LANES
        while start < draft.absent_count:
            rank += lanes.count_less(load(sheet.keys, start), repeat(key))
            start += LANES
        sheet.queue[uint64(rank)], index = key & _SLOT_BITS, index + 1


@kernel(forceinline=True)
def _note_overloads(draft: Draft) -> float:
    """Fill in each host's overload, and return what the ruin did to the penalty."""
    plan, penalty, number = draft.plan, 0.0, 0
    limit = plan.network.capacity + np.floor(plan.network.capacity * DOUBT)
    while number < draft.host_count:
        host = draft.hosts[uint64(number)]
        early = plan.tolls[host.route] * plan.give
        draft.sheets[0].overload[uint64(number)] = host.load + early - limit
        penalty, number = penalty + host_price(draft, host, host.load), number + 1
    return penalty


@kernel(forceinline=True)
def _cheapest_slot(draft: Draft, own: int, prices: Any, noise: int) -> int:
    """Price every leg for the customer in slot `own`, and return the slot of the cheapest."""
    sheet, chart = draft.sheets[0], draft.plan.network.chart
    x, y, best, start = sheet.x[own], sheet.y[own], repeat(int32(_LAST_KEY)), 0
    slots, window = counting(0), chart.windows[sheet.node[own]]
    while start < draft.slot_count:
        there = spans(chart, chart.inbound, x, y, sheet.x, sheet.y, start)
        onward = spans(chart, chart.matrix, x, y, sheet.next_x, sheet.next_y, start)
        cost = lanes.look_up(prices, load(sheet.host, start)) - load(sheet.leg, start)
        cost += there + onward
        if draft.plan.network.timed:
            cost = if_on_time(draft, window, start, there, onward, cost)
        store(sheet.there, start, there)
        store(sheet.onward, start, onward)
        store(sheet.cost, start, cost)
        # Whole numbers compare faster. Any negative cost is taken to be good enough.
        seen = lanes.bits(cost + load(chart.blinks, noise + start))
        best = lanes.smaller(best, seen & repeat(int32(~_SLOT_BITS)) | slots)
        start, slots = start + LANES, slots + repeat(int32(LANES))
    return int64(least(best) & _SLOT_BITS)


@kernel(forceinline=True)
def _insert(draft: Draft, own: int, tail: int) -> None:
    sheet = draft.sheets[0]
    there, onward = sheet.there[tail], sheet.onward[tail]
    draft.added += there + onward - sheet.leg[tail]
    sheet.next_x[own], sheet.next_y[own] = sheet.next_x[tail], sheet.next_y[tail]
    sheet.next_x[tail], sheet.next_y[tail] = sheet.x[own], sheet.y[own]
    sheet.leg[tail], sheet.leg[own] = there, onward
    sheet.next[own], sheet.host[own] = sheet.next[tail], sheet.host[tail]
    sheet.next[tail] = own


@kernel(forceinline=True)
def reinsert(draft: Draft, allowance: float, noise: int) -> bool:
    """Insert the absent one by one. Return False once the step must cost more than `allowance`."""
    plan, sheet, scale = draft.plan, draft.sheets[0], draft.plan.network.chart.scale
    _sort_absent(draft)
    slack = (allowance - _note_overloads(draft)) * scale - draft.added
    overload, zero, never = load(sheet.overload, 0), repeat(float32(0)), repeat(float32(1e30))
    flat, slope = repeat(float32(plan.price * scale)), plan.stiffness * scale
    half_slope, waiting = repeat(float32(slope / 2)), draft.absent_load
    half_pull = repeat(float32(plan.pull * scale / 2))
    for index in range(draft.absent_count - 1, -1, -1):
        own = sheet.queue[uint64(index)]
        demand = plan.network.demand[sheet.node[own]]
        loaded = overload + repeat(float32(demand))
        before, after = lanes.larger(overload, zero), lanes.larger(loaded, zero)
        prices = (after - before) * (flat + half_slope * (after + before))  # as `load_price`
        if plan.pull > 0:
            room, left = before - overload, after - loaded
            prices += (room - left) * (room + left) * half_pull
        noise = (noise + _NOISE_STRIDE) % NOISE_PERIOD
        tail = _cheapest_slot(draft, own, prices, noise)
        slack, waiting = slack - sheet.cost[tail], waiting - demand
        plan.work += _CUSTOMER_TICKS + (draft.slot_count * plan.network.slot_ticks >> 3)
        # The load that still waits will pay at least the lowest toll of a host in use.
        if slack < slope * least(splice(before, draft.host_count - 1, never)) * waiting:
            return False
        number = int64(sheet.host[tail])
        if plan.network.timed and index > 0:
            make_time_for(draft, own, tail)
        _insert(draft, own, tail)
        overload = splice(overload, number, splice(loaded, number + 1, overload))
        draft.hosts[number].load += demand
        draft.hosts[number].changed = True
    return True


@kernel(forceinline=True)
def all_went_back(draft: Draft) -> bool:
    """Return True if every customer was reinserted between its old neighbours."""
    sheet, index, moved = draft.sheets[0], 0, False
    while index < draft.absent_count and not moved:
        slot = sheet.queue[uint64(index)]
        moved = (sheet.next[slot] != slot + 1) | (sheet.next[uint64(slot - 1)] != slot)
        index += 1
    return not moved
