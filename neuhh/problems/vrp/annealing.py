"""Simulated annealing with one kind of step."""

from neuhh.problems.vrp.dials import burst_end, ruin_size, temperature
from neuhh.problems.vrp.drafting.rebuilding import redraft
from neuhh.problems.vrp.drafting.tape import is_full, roll_up
from neuhh.problems.vrp.local_moves import move_customer
from neuhh.problems.vrp.overloading import adapt_prices, steps_between_prices
from neuhh.problems.vrp.plan import charge
from neuhh.problems.vrp.rebuilding import CLUSTER, SPLICE, rebuild
from neuhh.problems.vrp.sites import Site, next_seed, start_drafting, stop_drafting
from neuhh.problems.vrp.slots import Slots, is_new_best, note_if_best
from neuhh.search.compiling import kernel
from neuhh.search.randomness import exponential
from neuhh.search.run import between

LOCAL = CLUSTER + 1

_ROLL_UP_PAUSE = 100  # ticks for each customer


@kernel
def anneal_batch(
    slots: Slots, site: Site, operator: int, size: float, heat: float, strictness: float
) -> None:
    """Renew the prices of loads and do a few steps, of `size` removed customers or neighbours."""
    plan, run = site.plan, site.plan.run
    adapt_prices(plan, strictness)
    for _ in range(steps_between_prices(plan)):
        seed, allowance = next_seed(site), heat * exponential(run)
        if site.drafting:
            changed = redraft(site.draft, operator == SPLICE, seed, size, allowance)
        elif operator == LOCAL:
            changed = move_customer(plan, seed, int(size), allowance)
        else:
            changed = rebuild(plan, operator, seed, size, allowance)
        if changed and site.drafting:
            rested = run.ticks - slots.best_stored_at > _ROLL_UP_PAUSE * plan.customers
            if site.whole and rested and is_new_best(slots):
                roll_up(site.draft.tape)
                note_if_best(slots)
            if is_full(site.draft.tape):
                stop_drafting(site)
                start_drafting(site)
        elif changed and site.whole:
            note_if_best(slots)
        if charge(plan):
            return


@kernel(inline="always")
def anneal(slots: Slots, operator: int) -> None:
    """Do a burst on the whole solution, as the dials say."""
    plan, run, action = slots.plan, slots.plan.run, slots.plan.run.action
    end, heat = burst_end(plan), temperature(plan, action.tolerance)
    size = between(4.0, 40.0, action.intensity) if operator == LOCAL else ruin_size(plan)
    slots.last_tolerance = action.tolerance
    if operator < CLUSTER:
        start_drafting(slots.whole)
    while run.ticks < end and not run.stopped:
        anneal_batch(slots, slots.whole, operator, size, heat, action.memory)
    stop_drafting(slots.whole)
