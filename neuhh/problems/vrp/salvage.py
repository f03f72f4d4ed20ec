"""Keeps the best solution fresh while the search is overloaded, in case the run is cut short."""

from numba import int64

from neuhh.problems.vrp.overloading import harden, set_prices
from neuhh.problems.vrp.plan import charge
from neuhh.problems.vrp.rebuilding import STRINGS, rebuild
from neuhh.problems.vrp.sites import next_seed
from neuhh.problems.vrp.slots import Slots, note_if_best
from neuhh.search.compiling import kernel

_SHARE = 0.02  # of the effort so far
_LEAST_TICKS = 4000  # for each customer; fewer would leave some route overloaded
_ROUNDS = 6
_MEAN_REMOVED = 8.0


@kernel
def is_salvage_due(slots: Slots) -> bool:
    """Return True if the plan is overloaded, and half of the run so far has brought no best."""
    plan, run = slots.plan, slots.plan.run
    return (
        plan.excess > 0
        and run.ticks > 2 * max(run.best_ticks, slots.salvaged_at)
        and run.ticks * _SHARE > _LEAST_TICKS * plan.network.customers
    )


@kernel
def salvage(slots: Slots) -> None:
    """Squeeze the excess load out of the plan, offer the result as the best, and discard it."""
    plan, run = slots.plan, slots.plan.run
    price, stiffness = plan.price, plan.stiffness
    slots.salvaged_at, slots.loaded = run.ticks, -1
    for stage in range(_ROUNDS):
        harden(plan, (stage / (_ROUNDS - 1)) ** 2)
        end = run.ticks + slots.salvaged_at * _SHARE / _ROUNDS
        while not charge(plan) and run.ticks < end:
            rebuild(plan, int64(STRINGS), next_seed(slots.whole), _MEAN_REMOVED, 0.0)
    note_if_best(slots)
    set_prices(plan, price, stiffness)
