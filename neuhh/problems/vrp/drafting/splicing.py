"""Exchanging the tails of two hosts at their gaps."""

from typing import Any

from numba import int64, uint64

from neuhh.problems.vrp.drafting.chart import span
from neuhh.problems.vrp.drafting.draft import Draft, host_price, is_depot, link
from neuhh.problems.vrp.drafting.timing import reaches, time_host
from neuhh.problems.vrp.ruins import affordable_splice, splits_route
from neuhh.search.compiling import kernel
from neuhh.search.randomness import below, other_below

_OFFER_TICKS, _CROSS_TICKS = 50, 60


@kernel(forceinline=True)
def _apart(draft: Draft, first: int, second: int) -> Any:
    sheet, one, two = draft.sheets[0], uint64(first), uint64(second)
    return span(draft.plan.network.chart, sheet.x[one], sheet.y[one], sheet.x[two], sheet.y[two])


@kernel(forceinline=True)
def _load_before_gap(draft: Draft, host: Any) -> float:
    place = draft.tape.stretches[host.route].start + host.gap - host.slot
    return draft.tape.carried[place] if host.size > 0 else 0.0


@kernel(forceinline=True)
def _turn_round(draft: Draft, host: Any) -> None:
    """Reverse a host's route. Its gap stays between the same two stops."""
    sheet, depot = draft.sheets[0], host.slot
    beyond_gap = sheet.next[host.gap]
    host.gap = depot if is_depot(draft, beyond_gap) else beyond_gap
    before, slot, leg = depot, sheet.next[depot], sheet.leg[depot]
    while True:
        own = depot if is_depot(draft, slot) else slot
        slot, onward = sheet.next[own], sheet.leg[own]
        sheet.next[own], sheet.leg[own] = before, leg
        sheet.next_x[own], sheet.next_y[own] = sheet.x[before], sheet.y[before]
        if own == depot:
            return
        before, leg = own, onward


@kernel(forceinline=True)
def _attach(draft: Draft, number: int, head: int) -> None:
    """Let a host go on from its gap with the stops from `head` to the depot."""
    sheet, tail, slot = draft.sheets[0], draft.hosts[number].gap, uint64(head)
    empty = is_depot(draft, tail) and is_depot(draft, head)
    draft.added -= sheet.leg[tail]
    draft.added += link(draft, tail, head, sheet.x[slot], sheet.y[slot], empty)
    while not is_depot(draft, slot):
        sheet.host[slot], slot = number, uint64(sheet.next[slot])


@kernel
def splice_hosts(draft: Draft) -> bool:
    """Cross two ruined hosts, or split one, if loads and times allow. Return True if it did."""
    plan, sheet, ruined = draft.plan, draft.sheets[0], draft.ruined
    first = below(plan.run, ruined)
    if splits_route(plan) and plan.route_count < plan.vehicles:
        second = draft.host_count - 1
    elif ruined > 1:
        second = other_below(plan.run, ruined, first)
    else:
        return False
    one, two = draft.hosts[first], draft.hosts[second]
    head, other_head = int64(sheet.next[one.gap]), int64(sheet.next[two.gap])
    across, back = _apart(draft, one.gap, other_head), _apart(draft, two.gap, head)
    if plan.network.timed and not (
        reaches(draft, one.gap, two.gap, across) and reaches(draft, two.gap, one.gap, back)
    ):
        return False
    plain = across + back
    turned = _apart(draft, one.gap, two.gap) + _apart(draft, head, other_head)
    kept, other_kept = _load_before_gap(draft, one), _load_before_gap(draft, two)
    price = host_price(draft, one, one.load) + host_price(draft, two, two.load)
    plan.work += _OFFER_TICKS
    for reverse in (turned < plain, turned >= plain):
        load = kept + (other_kept if reverse else two.load - other_kept)
        other_load = one.load + two.load - load
        rise = host_price(draft, one, load) + host_price(draft, two, other_load) - price
        if rise <= affordable_splice(plan) and (plan.network.reversible or not reverse):
            if reverse:
                _turn_round(draft, two)
            _attach(draft, first, int64(sheet.next[two.gap]))
            _attach(draft, second, head)
            one.load, two.load, two.changed = load, other_load, True
            if plan.network.timed:
                time_host(draft, one)
                time_host(draft, two)
            plan.work += _CROSS_TICKS + 2 * (one.size + two.size)
            return True
    return False
