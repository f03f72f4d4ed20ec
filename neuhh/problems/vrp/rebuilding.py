"""One step of ruin and recreate on the plan itself, for any instance."""

import numpy as np
from numba import boolean

from neuhh.problems.vrp.crossings import cross, crossing_delta, crossing_price
from neuhh.problems.vrp.editing import open_route
from neuhh.problems.vrp.insertion import recreate
from neuhh.problems.vrp.plan import Plan, at
from neuhh.problems.vrp.pricing import penalised_cost, settle
from neuhh.problems.vrp.ruins import (
    add_passing_hosts,
    affordable_splice,
    remove_cluster,
    remove_strings,
    splits_route,
)
from neuhh.search.compiling import kernel
from neuhh.search.randomness import below

STRINGS, SPLICE, CLUSTER = range(3)

_STEP_TICKS = 90


@kernel
def _splice(plan: Plan) -> None:
    """Exchange two ruined routes' tails at their gaps, or split one, if the loads allow."""
    first = plan.gaps[below(plan.run, plan.gap_count)]
    if splits_route(plan):
        second = open_route(plan)
        plan.hosts[plan.host_count] = second
        plan.host_count += 1
    else:
        second = plan.gaps[(below(plan.run, plan.gap_count))]
        if at(plan, first).route == at(plan, second).route:
            first, second = plan.gaps[0], plan.gaps[plan.gap_count - 1]
    same_route = at(plan, first).route == at(plan, second).route
    plain = np.inf if same_route else crossing_delta(plan, first, second, boolean(0))
    may_turn = plan.network.reversible
    turned = crossing_delta(plan, first, second, may_turn) if may_turn else np.inf
    plan.work += 40
    for reverse in (turned < plain, turned >= plain):
        if first == second or (turned if reverse else plain) == np.inf:
            return
        if same_route or crossing_price(plan, first, second, reverse) <= affordable_splice(plan):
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
