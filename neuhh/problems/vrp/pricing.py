"""What a plan costs the search: distance, vehicles, breaches and the penalties on load."""

from numba import uint64

from neuhh.problems.vrp.plan import Plan, at, commit, larger, undo
from neuhh.search.compiling import kernel


@kernel(forceinline=True)
def plain_cost(plan: Plan) -> float:
    """Return the distance plus the cost of the vehicles."""
    return plan.length + plan.network.vehicle_cost * plan.route_count


@kernel(forceinline=True)
def breaches(plan: Plan) -> int:
    """Return how many routes are late or beyond the fleet."""
    return plan.late_count + max(plan.route_count - plan.vehicles, 0)


@kernel(forceinline=True)
def penalised_cost(plan: Plan) -> float:
    """Return what the search minimises."""
    overload = plan.price * plan.excess + plan.strain
    return plain_cost(plan) + overload + plan.network.breach_cost * breaches(plan)


@kernel(forceinline=True)
def toll_at(plan: Plan, route: int, load: float) -> float:
    """Return the price of one more unit on a route with this load, while capacity is elastic."""
    return larger(plan.tolls[uint64(route)] + plan.stiffness * (load - plan.network.capacity), 0.0)


@kernel(forceinline=True)
def elastic_price(plan: Plan, route: int, load: float) -> float:
    """Return the penalty on a route with this load, counted from where its toll starts."""
    beyond = load - plan.network.capacity + plan.tolls[uint64(route)] * plan.give
    return 0.5 * beyond * beyond * (plan.stiffness if beyond > 0 else -plan.pull)


@kernel(forceinline=True)
def load_price(plan: Plan, route: int, added: float) -> float:
    """Return the change in penalty from adding a load, perhaps negative, to a route."""
    load, capacity = at(plan, route).load, plan.network.capacity
    if plan.stiffness > 0:
        return elastic_price(plan, route, load + added) - elastic_price(plan, route, load)
    return plan.price * (larger(load + added, capacity) - larger(load, capacity))


@kernel(forceinline=True)
def shift_price(plan: Plan, source: int, target: int, load: float) -> float:
    """Return the change in penalty from moving a load, perhaps negative, between routes."""
    if source == target:
        return 0.0
    return load_price(plan, source, -load) + load_price(plan, target, load)


@kernel
def settle(plan: Plan, limit: float) -> bool:
    """Commit if the penalised cost is at most `limit`, else undo. Return True for a commit."""
    if plan.absent_count == 0 and penalised_cost(plan) <= limit:
        commit(plan)
        return True
    undo(plan)
    return False
