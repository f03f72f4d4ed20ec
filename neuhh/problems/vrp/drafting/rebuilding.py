"""One step of ruin and recreate on a draft."""

from numba import int64, uint64

from neuhh.problems.vrp.drafting.chart import NOISE_PERIOD
from neuhh.problems.vrp.drafting.draft import (
    Draft,
    add_host,
    add_spare_host,
    can_host,
    cut,
    keep,
    restart,
)
from neuhh.problems.vrp.drafting.insertion import all_went_back, reinsert
from neuhh.problems.vrp.drafting.splicing import splice_hosts
from neuhh.problems.vrp.plan import penalised_cost
from neuhh.problems.vrp.ruins import draw_string, draw_string_count
from neuhh.search.compiling import kernel
from neuhh.search.randomness import below

_STEP_TICKS, _HOST_TICKS = 60, 35


@kernel(forceinline=True)
def _cut_strings(draft: Draft, seed: int, mean_removed: float, noise: int) -> None:
    plan, tape, orders = draft.plan, draft.tape, draft.plan.network.insertion_orders
    order = orders[uint64(below(plan.run, len(orders)))] + 1
    strings, longest = draw_string_count(plan, mean_removed)
    near, customer, rank = plan.network.near[uint64(seed)], seed, 0
    while True:
        stop = tape.stops[uint64(customer)]
        if can_host(draft, int64(stop.route)):
            host = add_host(draft, int64(stop.route))
            count, kept, before_kept, after = draw_string(plan, int64(host.size), longest)
            last = min(stop.place - int64(tape.stretches[stop.route].start) + after, host.size)
            first = max(last + 1 - count - kept, 1)
            host.gap += first - 1
            cut(draft, host, first, before_kept, order, noise)
            if kept > 0:
                cut(draft, host, first + before_kept + kept, count - before_kept, order, noise)
            if draft.host_count >= strings:
                break
        if rank == len(near):
            break
        customer, rank = int64(near[uint64(rank)]), rank + 1
    plan.work += rank


@kernel
def redraft(draft: Draft, splicing: bool, seed: int, mean_removed: float, allowance: float) -> bool:
    """Do one step, kept if it worsens the cost by at most `allowance`. True if the plan changed."""
    plan = draft.plan
    noise = below(plan.run, int64(NOISE_PERIOD))
    restart(draft)
    _cut_strings(draft, seed, mean_removed, noise)
    add_spare_host(draft)
    plan.work += _STEP_TICKS + _HOST_TICKS * draft.host_count + draft.slot_count
    spliced = splicing and draft.absent_count > 0 and splice_hosts(draft)
    if not reinsert(draft, allowance, noise):
        return False
    if draft.added == 0 and not spliced and all_went_back(draft):
        return False
    return keep(draft, penalised_cost(plan) + allowance)
