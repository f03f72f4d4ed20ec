"""One step of ruin and recreate on a draft."""

from typing import Any

from numba import int64, uint64

from neuhh.problems.vrp.drafting.chart import NOISE_PERIOD, span
from neuhh.problems.vrp.drafting.draft import (
    Draft,
    add_host,
    add_spare_host,
    can_host,
    cut,
    restart,
)
from neuhh.problems.vrp.drafting.insertion import all_went_back, reinsert
from neuhh.problems.vrp.drafting.keeping import keep
from neuhh.problems.vrp.drafting.splicing import splice_hosts
from neuhh.problems.vrp.drafting.timing import time_host
from neuhh.problems.vrp.plan import at
from neuhh.problems.vrp.pricing import penalised_cost
from neuhh.problems.vrp.ruins import draw_string, draw_string_count, some_routes
from neuhh.search.compiling import kernel
from neuhh.search.randomness import below

_STEP_TICKS, _HOST_TICKS = 60, 35
_ROUTES_TRIED = 8
_PASSING_DETOUR = 6.0  # in usual legs


@kernel(forceinline=True)
def _cut_string(
    draft: Draft, host: Any, place: int, longest: float, order: int, noise: int
) -> None:
    """Cut a string from the last host, through the customer at this place on the tape."""
    count, kept, before_kept, after = draw_string(draft.plan, int64(host.size), longest)
    last = min(place - int64(draft.tape.stretches[host.route].start) + after, host.size)
    first = max(last + 1 - count - kept, 1)
    host.gap += first - 1
    cut(draft, host, first, before_kept, order, noise)
    if kept > 0:
        cut(draft, host, first + before_kept + kept, count - before_kept, order, noise)
    draft.ruined += 1


@kernel(forceinline=True)
def _ruin(draft: Draft, seed: int, mean_removed: float, noise: int) -> None:
    """Host the routes nearest to the seed and cut them. Windows need one more, left whole."""
    plan, orders = draft.plan, draft.plan.network.insertion_orders
    order = orders[uint64(below(plan.run, len(orders)))] + 1
    strings, longest = draw_string_count(plan, mean_removed)
    near, customer, rank = plan.network.near[uint64(seed)], seed, 0
    while True:
        stop = draft.tape.stops[uint64(customer)]
        if can_host(draft, int64(stop.route)):
            host = add_host(draft, int64(stop.route))
            if draft.ruined < strings:
                _cut_string(draft, host, int64(stop.place), longest, order, noise)
            if draft.host_count >= strings + plan.network.timed:
                break
        if rank == len(near):
            break
        customer, rank = int64(near[uint64(rank)]), rank + 1
    plan.work += rank


@kernel(forceinline=True)
def _add_passing_host(draft: Draft, seed: int) -> None:
    """Of a few routes, host the one that passes closest to the seed, to or from the depot."""
    plan, tape, chart = draft.plan, draft.tape, draft.plan.network.chart
    x, y = chart.x[uint64(seed)], chart.y[uint64(seed)]
    out = span(chart, chart.x[-1], chart.y[-1], x, y)
    least, chosen = _PASSING_DETOUR * plan.network.usual_leg * chart.scale, -1
    start, end = some_routes(plan, int64(_ROUTES_TRIED))
    for route in plan.routes[start:end]:
        depot = uint64(tape.stretches[uint64(route)].start)
        first, last = depot + uint64(1), depot + uint64(at(plan, route).size)
        going = span(chart, x, y, tape.x[first], tape.y[first]) - tape.leg[depot]
        coming = span(chart, tape.x[last], tape.y[last], x, y) - tape.leg[last]
        added = out + min(going, coming)
        if added < least and can_host(draft, route):
            least, chosen = added, route
    if chosen >= 0:
        add_host(draft, chosen)


@kernel
def redraft(draft: Draft, splicing: bool, seed: int, mean_removed: float, allowance: float) -> bool:
    """Do one step, kept if it worsens the cost by at most `allowance`. True if the plan changed."""
    plan = draft.plan
    noise = below(plan.run, int64(NOISE_PERIOD))
    restart(draft)
    _ruin(draft, seed, mean_removed, noise)
    if plan.network.timed:
        _add_passing_host(draft, seed)
    add_spare_host(draft)
    plan.work += _STEP_TICKS + _HOST_TICKS * draft.host_count + draft.slot_count
    if plan.network.timed:
        for host in draft.hosts[: draft.host_count]:
            time_host(draft, host)
    spliced = splicing and draft.absent_count > 0 and splice_hosts(draft)
    if not reinsert(draft, allowance, noise):
        return False
    if draft.added == 0 and not spliced and all_went_back(draft):
        return False
    return keep(draft, penalised_cost(plan) + allowance)
