"""Moves routes between the solution and the trial plan in which a region is annealed.

The old and the new routes of a region fall into groups that serve the same customers. Each group
can be taken from either side, so one gain is not lost to another group's bad luck.
"""

import math

from numba import boolean, int64

from neuhh.problems.vrp.drafting.tape import OUTSIDE
from neuhh.problems.vrp.editing import fill, gather, open_route, remove, vacate
from neuhh.problems.vrp.plan import Plan, at, commit, edit
from neuhh.problems.vrp.slots import Slots
from neuhh.search.arrays import Numbers
from neuhh.search.compiling import kernel

_CUSTOMER_TICKS = 30


@kernel
def _copy_route(source: Plan, route: int, target: Plan) -> None:
    row, copy = int64(0), open_route(target)
    count = gather(source, row, row, at(source, route).next, boolean(0))
    for index in range(count):
        target.sequences[row, index] = source.sequences[row, index]
    fill(target, copy, row, count)
    target.tolls[copy] = source.tolls[route]


@kernel
def _list_members(slots: Slots, plan: Plan, route: int) -> None:
    trial, node = slots.trial, at(plan, route).next
    while node != route:
        slots.region.members[trial.customers] = node
        trial.customers, node = trial.customers + 1, at(plan, node).next


@kernel
def add_to_region(slots: Slots, route: int) -> None:
    """Mark a route of the solution, and copy it to the trial plan."""
    plan, trial = slots.plan, slots.trial
    edit(plan, route).marked = True
    _copy_route(plan, route, trial)
    _list_members(slots, plan, route)


@kernel
def _leader(groups: Numbers, customer: int) -> int:
    while groups[customer].leader != customer:
        groups[customer].leader = groups[groups[customer].leader].leader
        customer = groups[customer].leader
    return customer


@kernel(forceinline=True)
def _is_first(plan: Plan, customer: int) -> bool:
    return bool(at(plan, customer).previous >= plan.network.customers)


@kernel
def _cost_at(plan: Plan, customer: int) -> float:
    """Return a customer's leg. The first of a route also bears the route's other costs."""
    network, record = plan.network, at(plan, customer)
    if not _is_first(plan, customer):
        return float(record.leg)
    depot = at(plan, record.route)
    faulty = depot.late or depot.load > network.capacity
    return float(record.leg + depot.leg + network.vehicle_cost + network.breach_cost * faulty)


@kernel
def _judge_groups(slots: Slots) -> None:
    plan, trial, groups = slots.plan, slots.trial, slots.groups
    members, idle = slots.region.members[: trial.customers], plan.vehicles - plan.route_count
    for customer in members:
        group = groups[customer]
        group.leader, group.gain, group.old_routes, group.new_routes = customer, 0.0, 0, 0
    for customer in members:
        for following in (at(plan, customer).next, at(trial, customer).next):
            if following < plan.network.customers:
                groups[_leader(groups, following)].leader = _leader(groups, customer)
    for customer in members:
        group = groups[_leader(groups, customer)]
        group.gain += _cost_at(plan, customer) - _cost_at(trial, customer)
        group.old_routes += _is_first(plan, customer)
        group.new_routes += _is_first(trial, customer)
    for customer in members:
        group = groups[customer]
        more = group.new_routes - group.old_routes
        group.taken = group.gain >= 0 and more <= max(idle, 0)
        idle -= more * group.taken
    plan.work += _CUSTOMER_TICKS * len(members)


@kernel
def graft(slots: Slots, margin: float, going_on: bool) -> None:
    """Take the groups that are no worse, and empty the trial plan.

    If `going_on`, groups of several routes stay there unless they lose by more than `margin` times
    the square root of their number.
    """
    plan, trial, groups = slots.plan, slots.trial, slots.groups
    _judge_groups(slots)
    for customer in slots.region.members[: trial.customers]:
        slots.region.draft.tape.stops[customer].route = OUTSIDE
        if _is_first(plan, customer) and groups[_leader(groups, customer)].taken:
            vacate(plan, at(plan, customer).route)
    trial.customers = 0
    for route in trial.routes[: trial.open_count]:
        first = at(trial, route).next
        group = groups[_leader(groups, first)]
        if group.taken:
            _copy_route(trial, route, plan)
        if going_on and group.old_routes > 1 and group.gain > -margin * math.sqrt(group.old_routes):
            _list_members(slots, trial, route)
        else:
            remove(trial, first, int64(at(trial, route).size))
    trial.absent_count = 0
    commit(trial)
    commit(plan)
