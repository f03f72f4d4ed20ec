"""What the dials mean to an annealing burst."""

import math

from neuhh.problems.vrp.plan import Plan
from neuhh.search.compiling import kernel
from neuhh.search.run import between


@kernel
def burst_end(plan: Plan) -> int:
    """Return the ticks at which a burst ends. It outlasts the loading and storing of a slot."""
    shortest = max(5e4, 100.0 * plan.network.customers)
    return plan.run.ticks + int(shortest * between(1.0, 100.0, plan.run.action.length))


@kernel
def temperature(plan: Plan, dial: float) -> float:
    """Return the mean worsening that a `tolerance` allows; at 0, none."""
    mean_leg = plan.length / (plan.network.customers + plan.route_count)
    unit = math.sqrt(plan.network.spacing * max(mean_leg, 0.0))
    return unit * between(1e-3, 10.0, dial) if dial > 0 else 0.0


@kernel
def ruin_size(plan: Plan) -> float:
    """Return the mean number of customers that the `intensity` dial removes."""
    return between(3.0, 30.0, plan.run.action.intensity)
