"""Checks a finished draft in full precision, and writes it back to the plan and the tape."""

from typing import Any

from numba import int64

from neuhh.problems.vrp.drafting.draft import Draft, is_depot
from neuhh.problems.vrp.drafting.tape import relink, reserve, write_stop
from neuhh.problems.vrp.editing import open_route, resize
from neuhh.problems.vrp.network import distance
from neuhh.problems.vrp.plan import at, commit, larger
from neuhh.problems.vrp.pricing import settle
from neuhh.search.compiling import kernel

_KEEP_TICKS, _REWRITE_TICKS, _CHECK_TICKS = 60, 3, 5


@kernel(forceinline=True)
def _rewrite(draft: Draft, host: Any) -> None:
    tape, sheet, route = draft.tape, draft.sheets[0], int64(host.route)
    if host.size > tape.stretches[host.route].room:
        reserve(tape, route, int64(host.size))
    slot, start, totals = host.slot, tape.stretches[host.route].start, (0.0, 0.0)
    place = int64(start)
    while place < start + host.size + 2:
        totals = write_stop(tape, place, int64(sheet.node[slot]), route, sheet.leg[slot], totals)
        slot, place = sheet.next[slot], place + 1
    draft.plan.work += _REWRITE_TICKS * (8 + host.size)


@kernel(forceinline=True)
def _is_late(draft: Draft, host: Any) -> bool:
    network, sheet, slot = draft.plan.network, draft.sheets[0], host.slot
    time = network.ready[sheet.node[slot]]
    while True:
        tail, slot = sheet.node[slot], sheet.next[slot]
        head = sheet.node[slot]
        time = larger(time + distance(network, int64(tail), int64(head)), network.ready[head])
        draft.plan.work += _CHECK_TICKS
        if time > network.due[head] or is_depot(draft, slot):
            return bool(time > network.due[head])
        time += network.service[head]


@kernel
def keep(draft: Draft, limit: float) -> bool:
    """Adopt a complete draft if, counted exactly, it is on time and within `limit`."""
    plan, sheet, chart = draft.plan, draft.sheets[0], draft.plan.network.chart
    hosts, routes = draft.hosts[: draft.host_count], plan.route_count
    for host in hosts:
        if plan.network.timed and host.changed and _is_late(draft, host):
            return False
    if hosts[-1].changed:
        draft.tape.stretches[open_route(plan)].room = 0
    for host in hosts:
        if host.changed:
            record, slot, size = at(plan, host.route), sheet.next[host.slot], 0
            while not is_depot(draft, slot):
                slot, size = sheet.next[slot], size + 1
            resize(plan, int64(host.route), size - record.size, host.load - record.load)
            host.size = size
    plan.length += (draft.added - chart.vehicle_cost * (plan.route_count - routes)) / chart.scale
    plan.work += _KEEP_TICKS
    if not settle(plan, limit):
        return False
    for host in hosts:
        if host.changed and host.size > 0:
            _rewrite(draft, host)
        elif host.changed:
            relink(draft.tape, int64(host.route))
            commit(plan)
    return True
