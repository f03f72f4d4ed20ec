"""The kernels of the `strong` pool."""

import numpy as np

from neuhh.problems.vrp.annealing import LOCAL, anneal
from neuhh.problems.vrp.elimination import can_gain, eliminate
from neuhh.problems.vrp.exchange import dissolve_faulty, exchange_routes
from neuhh.problems.vrp.insertion import recreate
from neuhh.problems.vrp.plan import commit
from neuhh.problems.vrp.regions import anneal_region
from neuhh.problems.vrp.salvage import is_salvage_due, salvage
from neuhh.problems.vrp.savings import build_by_savings
from neuhh.problems.vrp.slots import Slots, put, take
from neuhh.search.compiling import kernel
from neuhh.search.randomness import uniform

ELIMINATE, EXCHANGE, REGION = range(LOCAL + 1, LOCAL + 4)


@kernel
def build(slots: Slots, slot: int) -> float:
    build_by_savings(slots.plan)
    return put(slots, slot)


@kernel
def apply(slots: Slots, slot: int) -> float:
    plan, operator = slots.plan, slots.plan.run.action.operator
    take(slots, slot)
    if plan.late_count > 0:
        dissolve_faulty(plan, plan.route_count)
        recreate(plan, np.inf)
        commit(plan)
    # A solution beyond the fleet is worth nothing, so no policy may starve elimination.
    if plan.route_count > plan.network.vehicles and uniform(plan.run) < 0.5:
        operator = ELIMINATE
    if operator <= LOCAL:
        anneal(slots, operator)
    elif operator == REGION:
        anneal_region(slots)
    elif operator == EXCHANGE:
        exchange_routes(slots)
    elif can_gain(plan):
        eliminate(slots, slot)
    cost = put(slots, slot)
    if is_salvage_due(slots):
        salvage(slots)
    return cost
