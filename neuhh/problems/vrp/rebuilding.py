"""Ruin and recreate, annealed."""

import numpy as np

from neuhh.problems.vrp.annealing import burst_end, next_seed, temperature
from neuhh.problems.vrp.crossings import cross, crossing_delta, crossing_price
from neuhh.problems.vrp.insertion import recreate
from neuhh.problems.vrp.overloading import adapt_prices, steps_between_prices
from neuhh.problems.vrp.plan import Plan, at, charge, open_route, penalised_cost, settle
from neuhh.problems.vrp.ruins import add_passing_hosts, remove_cluster, remove_strings
from neuhh.problems.vrp.slots import Slots, note_if_best
from neuhh.search.compiling import kernel
from neuhh.search.randomness import below, exponential, uniform
from neuhh.search.run import between

STRINGS, SPLICE, CLUSTER = range(3)

# Insertion alone seldom opens a route, and with windows more routes are often shorter.
_SPLIT_SHARE, _TIMED_SPLIT_SHARE = 0.05, 0.35
_SPLICE_PENALTY = 2.0  # in usual legs; reinsertion seldom wins more back
_STEP_TICKS = 90


@kernel
def _splice(plan: Plan) -> None:
    """Exchange two ruined routes' tails at their gaps, or split one, if the loads allow."""
    first = plan.gaps[below(plan.run, plan.gap_count)]
    if uniform(plan.run) < (_TIMED_SPLIT_SHARE if plan.network.timed else _SPLIT_SHARE):
        second = open_route(plan)
        plan.hosts[plan.host_count] = second
        plan.host_count += 1
    else:
        second = plan.gaps[(below(plan.run, plan.gap_count))]
        if at(plan, first).route == at(plan, second).route:
            first, second = plan.gaps[0], plan.gaps[plan.gap_count - 1]
    same_route = at(plan, first).route == at(plan, second).route
    plain = np.inf if same_route else crossing_delta(plan, first, second, False)
    turned = crossing_delta(plan, first, second, True) if plan.network.reversible else np.inf
    affordable = _SPLICE_PENALTY * plan.network.usual_leg
    plan.work += 40
    for reverse in (turned < plain, turned >= plain):
        if first == second or (turned if reverse else plain) == np.inf:
            return
        if same_route or crossing_price(plan, first, second, reverse) <= affordable:
            heads = at(plan, first).next, at(plan, second).next
            cross(plan, first, second, reverse)
            if reverse:
                for head in heads:
                    plan.gaps[plan.gap_count] = head
                    plan.gap_count += 1
            return


@kernel
def rebuild(plan: Plan, ruin: int, seed: int, mean_removed: float, allowance: float) -> bool:
    """Do one step, kept if it worsens the cost by at most `allowance`. Return True if kept."""
    limit = penalised_cost(plan) + allowance
    if ruin == CLUSTER:
        remove_cluster(plan, seed, mean_removed)
    else:
        remove_strings(plan, seed, mean_removed)
    if ruin == SPLICE:
        _splice(plan)
    add_passing_hosts(plan, seed)
    recreate(plan, limit)
    plan.work += _STEP_TICKS
    return settle(plan, limit)


@kernel
def ruin_size(plan: Plan) -> float:
    """Return the mean number of customers that the `intensity` dial removes."""
    return between(3.0, 30.0, plan.run.action.intensity)


@kernel
def anneal(slots: Slots, ruin: int) -> None:
    """Do a burst of steps with one kind of ruin."""
    plan, run = slots.plan, slots.plan.run
    end, heat, mean_removed = burst_end(plan), temperature(plan), ruin_size(plan)
    while run.ticks < end:
        adapt_prices(plan)
        for _ in range(steps_between_prices(plan)):
            if rebuild(plan, ruin, next_seed(slots), mean_removed, heat * exponential(run)):
                note_if_best(slots)
            if charge(plan):
                return
