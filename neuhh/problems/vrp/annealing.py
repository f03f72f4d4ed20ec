"""What every annealing burst shares: its length, temperature and seeds."""

import math

from numba import int64

from neuhh.problems.vrp.plan import Plan
from neuhh.problems.vrp.slots import Slots
from neuhh.search.compiling import kernel
from neuhh.search.randomness import below
from neuhh.search.run import between

_SEED_STRIDE = 5


@kernel
def burst_end(plan: Plan) -> int:
    """Return the ticks at which a burst ends. It outlasts the loading and storing of a slot."""
    shortest = max(5e4, 100.0 * plan.network.customers)
    return plan.run.ticks + int(shortest * between(1.0, 100.0, plan.run.action.length))


@kernel
def temperature(plan: Plan) -> float:
    """Return the mean worsening that the `tolerance` dial allows; at 0, none."""
    dial = plan.run.action.tolerance
    mean_leg = plan.length / (plan.network.customers + plan.route_count)
    unit = math.sqrt(plan.network.spacing * max(mean_leg, 0.0))
    return unit * between(1e-3, 10.0, dial) if dial > 0 else 0.0


@kernel(forceinline=True)
def next_seed(slots: Slots) -> int:
    """Step through the customers. Their numbers follow the map, so the caches stay warm."""
    stride = 1 + below(slots.plan.run, int64(_SEED_STRIDE))
    slots.cursor = (slots.cursor + stride) % slots.plan.network.customers
    return slots.cursor
