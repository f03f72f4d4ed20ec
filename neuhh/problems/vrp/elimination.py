"""Route elimination: search for a place for every customer in one route fewer.

The search goes on from burst to burst in a trial plan, where customers may be absent. A step is
kept if those left out are fewer, or have been left out less often (Christiaens and Vanden Berghe).
"""

from numba import int64

from neuhh.problems.vrp.dials import burst_end, ruin_size
from neuhh.problems.vrp.editing import remove
from neuhh.problems.vrp.insertion import cheapest_leg, order_absent, place
from neuhh.problems.vrp.overloading import set_prices
from neuhh.problems.vrp.plan import Plan, at, charge, commit, undo
from neuhh.problems.vrp.pricing import penalised_cost
from neuhh.problems.vrp.ruins import add_passing_hosts, remove_strings
from neuhh.problems.vrp.slots import Slots
from neuhh.problems.vrp.storing import load, store
from neuhh.search.compiling import kernel
from neuhh.search.randomness import below, uniform
from neuhh.search.run import between

_ROUTES_COMPARED = 4
_SHARE_NEAR_ABSENT = 0.7


@kernel
def can_gain(plan: Plan) -> bool:
    """Return True if a route fewer would help, and the loads alone do not rule it out."""
    network = plan.network
    helps = network.vehicle_cost > 0 or plan.route_count > network.vehicles
    return helps and plan.route_count > network.fewest_routes


@kernel
def _keep(slots: Slots) -> None:
    trial = slots.trial
    for index in range(trial.absent_count):
        slots.waiting[index] = trial.absent[index]
    slots.waiting_count, trial.absent_count = trial.absent_count, 0
    commit(trial)


@kernel
def _drop_route(slots: Slots) -> None:
    """Empty a short route of the trial, and shed whatever overloads the others."""
    trial = slots.trial
    route = trial.routes[below(trial.run, trial.open_count)]
    for _ in range(_ROUTES_COMPARED - 1):
        other = trial.routes[below(trial.run, trial.open_count)]
        if at(trial, other).size < at(trial, route).size:
            route = other
    remove(trial, at(trial, route).next, int64(at(trial, route).size))
    for route in trial.routes[: trial.open_count]:
        while at(trial, route).load > trial.network.capacity:
            remove(trial, at(trial, route).next, int64(1))
    slots.absences[:] = 1
    _keep(slots)


@kernel
def _step(slots: Slots, mean_removed: float) -> None:
    trial, run, network = slots.trial, slots.trial.run, slots.trial.network
    waiting, routes = slots.waiting[: slots.waiting_count], trial.route_count
    seed = below(run, network.customers)
    if uniform(run) < _SHARE_NEAR_ABSENT:
        near = network.near[waiting[below(run, len(waiting))]]
        seed = int64(near[int(len(near) * uniform(run) ** 2)])
    remove_strings(trial, seed, mean_removed)
    add_passing_hosts(trial, seed)
    allowed = 0
    for customer in waiting:
        allowed += slots.absences[customer]
        trial.absent[trial.absent_count] = customer
        trial.absent_count += 1
    order_absent(trial)
    count, left_out, weight = trial.absent_count, 0, 0
    for index in range(count - 1, -1, -1):
        customer = trial.absent[index]
        tail = cheapest_leg(trial, customer, network.vehicle_cost + network.dearest_detour, 0.0)
        if tail >= 0:
            place(trial, customer, tail)
            continue
        trial.sequences[0, left_out] = customer
        left_out, weight = left_out + 1, weight + slots.absences[customer]
        if left_out >= len(waiting) and weight >= allowed:
            break
    if (left_out < len(waiting) or weight < allowed) and (
        trial.late_count == trial.excess == 0 and trial.route_count == routes
    ):
        for index in range(left_out):
            trial.absent[index] = trial.sequences[0, index]
        trial.absent_count = left_out
        _keep(slots)
    else:
        undo(trial)
    for customer in slots.waiting[: slots.waiting_count]:
        slots.absences[customer] += 1
    trial.work += 80


@kernel
def eliminate(slots: Slots, slot: int) -> None:
    """Do a burst of the search. A success replaces the plan, unless it is far longer."""
    plan, trial, run = slots.plan, slots.trial, slots.plan.run
    if slots.waiting_count == 0 or trial.route_count != plan.route_count - 1:
        load(trial, slots.links[slot])
        set_prices(trial, plan.network.highest_price, 0.0)
        _drop_route(slots)
    end, mean_removed = burst_end(plan), ruin_size(plan)
    while not charge(trial) and run.ticks < end and slots.waiting_count > 0:
        _step(slots, mean_removed)
    # The trial ignores distance, and annealing wins much of it back.
    allowance = plan.network.vehicle_cost * between(0.03, 30.0, run.action.tolerance)
    if slots.waiting_count == 0 and penalised_cost(trial) <= penalised_cost(plan) + allowance:
        store(trial, slots.links[slot])
        load(plan, slots.links[slot])
