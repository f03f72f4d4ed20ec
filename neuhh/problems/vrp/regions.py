"""Annealing a region anew: a few adjacent routes are melted and cooled, and gains are kept.

The layout of the routes freezes early in an annealing, and a longer one seldom mends it. Many short
ones, each judged by its result, do.
"""

from numba import int64

from neuhh.problems.vrp.annealing import anneal_batch
from neuhh.problems.vrp.dials import temperature
from neuhh.problems.vrp.editing import clear
from neuhh.problems.vrp.grafting import add_to_region, graft
from neuhh.problems.vrp.overloading import set_prices
from neuhh.problems.vrp.plan import at, commit
from neuhh.problems.vrp.pricing import plain_cost
from neuhh.problems.vrp.rebuilding import SPLICE, STRINGS
from neuhh.problems.vrp.sites import start_drafting, stop_drafting
from neuhh.problems.vrp.slots import Slots
from neuhh.problems.vrp.storing import load
from neuhh.search.compiling import kernel
from neuhh.search.randomness import below, uniform
from neuhh.search.run import between

_SIZE_SPREAD = 1.5
_FEWEST_ROUTES = 8
_MOST_ATTEMPTS = 400
_MEAN_REMOVED = 10.0
_SPLICE_SHARE, _TIMED_SPLICE_SHARE = 0.17, 0.3
_CLEARLY_BETTER = 0.999
_QUENCH_FROM = 0.97  # of a cooling
_POLISHES, _POLISH_LENGTH = 3, 1.4
# These are in the units of the dials `tolerance` and `memory`.
_COLD, _STRICT = 0.4, 1.35
_POLISH_HOT, _POLISH_STRICTNESS = 0.58, 0.25
_CLOSE = 0.7  # a group came close if it lost by less than this temperature


@kernel
def _copy_region(slots: Slots) -> None:
    """Copy the routes around a random customer to the trial plan."""
    plan, trial, run = slots.plan, slots.trial, slots.plan.run
    if trial.route_count > 0:  # left there by route elimination
        clear(trial)
        trial.absent_count = slots.waiting_count = 0
    wanted = between(20.0, 500.0, run.action.intensity)
    wanted *= between(1 / _SIZE_SPREAD, _SIZE_SPREAD, uniform(run))
    trial.customers = 0
    add_to_region(slots, at(plan, below(run, plan.customers)).route)
    for attempt in range(_MOST_ATTEMPTS):
        enough = trial.customers >= wanted and trial.route_count >= _FEWEST_ROUTES
        if enough or trial.customers == plan.customers:
            break
        # Growing from anywhere in the region gives ragged shapes, which gain more than round ones.
        near = plan.network.near[slots.region.members[below(run, trial.customers)]]
        for neighbour in near[: 4 + attempt // 8]:
            if not at(plan, at(plan, int64(neighbour)).route).marked:
                add_to_region(slots, at(plan, int64(neighbour)).route)
                break
        plan.work += 20 + attempt // 4
    commit(plan)
    commit(trial)


@kernel(inline="always")
def _cool(slots: Slots, hot: float, strictness: float, ticks_each: float) -> None:
    """Anneal the trial plan from these settings to `_COLD` and `_STRICT`."""
    plan, trial, run = slots.plan, slots.trial, slots.plan.run
    started, ticks = run.ticks, ticks_each * trial.customers
    splices = _TIMED_SPLICE_SHARE if plan.network.timed else _SPLICE_SHARE
    trial.vehicles = trial.route_count + plan.vehicles - plan.route_count
    set_prices(trial, 0.0, 0.0)  # forget the last region's
    trial.priced_at = run.ticks
    start_drafting(slots.region)
    while run.ticks < started + ticks and not run.stopped:
        done = (run.ticks - started) / ticks
        heat = temperature(plan, hot + (_COLD - hot) * done if done < _QUENCH_FROM else 0.0)
        ruin = int64(SPLICE if uniform(run) < splices else STRINGS)
        dial = strictness + (_STRICT - strictness) * done
        anneal_batch(slots, slots.region, ruin, _MEAN_REMOVED, heat, dial)
    stop_drafting(slots.region)


@kernel(inline="always")
def anneal_region(slots: Slots) -> None:
    """Anneal a region, then again, gently, the parts of it that came close to a gain.

    It waits while the whole solution is hot, since any cooled region would then seem a gain.
    """
    if slots.last_tolerance > _COLD:
        return
    plan, action = slots.plan, slots.plan.run.action
    if not slots.regions_begun and plan.run.best_cost < _CLEARLY_BETTER * plain_cost(plan):
        load(plan, slots.links[plan.run.best_slot])  # the user's start, as a rule
    slots.regions_begun = True
    hot, strictness = action.tolerance, action.memory
    ticks_each = between(4e3, 4e5, action.length)
    _copy_region(slots)
    for stage in range(1 + _POLISHES):
        _cool(slots, hot, strictness, ticks_each * (_POLISH_LENGTH if stage else 1.0))
        margin = temperature(plan, _CLOSE) / (1 + stage)
        graft(slots, margin, stage < _POLISHES)
        if slots.trial.customers == 0:
            break
        hot, strictness = min(hot, _POLISH_HOT), max(strictness, _POLISH_STRICTNESS)
