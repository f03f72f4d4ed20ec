"""The kernels of the `paper` pool: HyFlex's starting solution and eight heuristics.

`intensity` is HyFlex's intensity of mutation, and `length` its depth of search. No heuristic
overloads a vehicle or makes anyone late.
"""

import numpy as np
from numba import boolean, int64

from neuhh.problems.vrp.crossings import cross, crossing_delta
from neuhh.problems.vrp.editing import clear, fill, gather, insert, open_route, remove, vacate
from neuhh.problems.vrp.insertion import detour
from neuhh.problems.vrp.network import distance, distance_into
from neuhh.problems.vrp.plan import Plan, at, charge, commit
from neuhh.problems.vrp.pricing import penalised_cost, settle
from neuhh.problems.vrp.slots import Slots, put, take
from neuhh.search.compiling import kernel
from neuhh.search.randomness import below, other_below, shuffle, uniform

SWAP, OR_OPT, RADIAL_RUIN, TIME_RUIN, SHIFT, SHIFT_MUTATE, TWO_OPT_STAR, GENI = range(8)

_CALL_TICKS = 60


@kernel
def build(slots: Slots, slot: int) -> float:
    """Fill one route at a time, preferring near and urgent customers by a random factor."""
    plan, network = slots.plan, slots.plan.network
    clear(plan)
    tail = open_route(plan)
    while plan.absent_count > 0:
        last, least, chosen = at(plan, tail), np.inf, -1
        start = last.leave - network.service[min(tail, network.customers)]
        room = network.capacity - at(plan, last.route).load
        candidates = 0 if charge(plan) else plan.absent_count
        for index in range(candidates):
            customer = plan.absent[index]
            if at(plan, customer).load < room and detour(plan, customer, tail) < np.inf:
                score = distance(network, tail, customer) + network.due[customer] - start
                score *= uniform(plan.run)
                if score < least:
                    least, chosen = score, index
        plan.work += candidates * (3 + network.offer_ticks)
        if chosen < 0 and tail < network.customers:
            tail = open_route(plan)
            continue
        customer = plan.absent[max(chosen, 0)]
        plan.absent_count -= 1
        plan.absent[max(chosen, 0)] = plan.absent[plan.absent_count]
        insert(plan, customer, tail)
        tail = customer
    commit(plan)
    return put(slots, slot)


@kernel
def _reinsert(plan: Plan) -> None:
    """Put each absent customer where its leg and its wait are least, but never last in a route."""
    network = plan.network
    for customer in plan.absent[: plan.absent_count]:
        least, chosen, demand = np.inf, int64(-1), at(plan, customer).load
        for route in plan.routes[: 0 if charge(plan) else plan.open_count]:
            plan.work += 3
            if at(plan, route).load + demand > network.capacity:
                continue
            plan.work += 8 + at(plan, route).size * network.offer_ticks
            tail = route
            while at(plan, tail).next != route:
                leg = distance_into(network, customer, tail)
                score = max(leg, network.ready[customer] - at(plan, tail).leave)
                if score < least and detour(plan, customer, tail) < np.inf:
                    least, chosen = score, tail
                tail = at(plan, tail).next
        insert(plan, customer, open_route(plan) if chosen < 0 else chosen)
    plan.absent_count = 0


@kernel
def _keep_if_feasible(plan: Plan, limit: float) -> None:
    worse = plan.late_count > plan.saved_late_count or plan.excess > plan.saved_excess
    settle(plan, -np.inf if worse else limit)


@kernel
def _list_route(plan: Plan, route: int) -> int:
    return gather(plan, int64(0), int64(0), at(plan, route).next, boolean(0))


@kernel
def _draw_routes(slots: Slots, share: float) -> int:
    """Put a share of the routes, at least one, at the start of `seams`; return how many."""
    plan = slots.plan
    for index in range(plan.open_count):
        slots.seams[index] = plan.routes[index]
    shuffle(plan.run, slots.seams, plan.open_count)
    plan.work += 4 * plan.open_count
    return max(1, int(share * plan.open_count))


@kernel
def _swap_blocks(plan: Plan, route: int, width: int) -> None:
    """Exchange two adjacent blocks of `width` customers."""
    count, stops = _list_route(plan, route), plan.sequences[0]
    if count >= 2 * width:
        start = below(plan.run, count - 2 * width + 1)
        for index in range(start, start + width):
            stops[index], stops[index + width] = stops[index + width], stops[index]
        vacate(plan, route)
        fill(plan, route, int64(0), count)
        _keep_if_feasible(plan, np.inf)


@kernel
def _ruin(plan: Plan, by_time: bool, intensity: float) -> None:
    """Remove the customers near a random place or time, and reinsert them in their old order."""
    network, centre, moment, extent = plan.network, int64(0), 0.0, 0.0
    if by_time:
        for route in plan.routes[: plan.open_count]:
            extent = max(extent, at(plan, at(plan, route).previous).leave)
        # Without windows the day is as long as the routes make it.
        horizon = min(network.due[network.customers], 2 * extent)
        moment, radius = uniform(plan.run) * horizon, intensity * horizon / 2
    else:
        centre = plan.routes[below(plan.run, plan.open_count)]
        for _ in range(below(plan.run, int64(at(plan, centre).size + 1))):
            centre = at(plan, centre).next
        for node in range(network.customers + 1):
            extent = max(extent, distance(network, centre, node))
        radius = 0.75 * intensity * extent
    doomed, count = plan.sequences[1], 0
    for route in plan.routes[: plan.open_count]:
        for node in plan.sequences[0, : _list_route(plan, route)]:
            start = at(plan, node).leave - network.service[node]
            doomed[count] = node
            count += (abs(start - moment) if by_time else distance(network, centre, node)) < radius
    for customer in doomed[:count]:
        remove(plan, customer, int64(1))
    plan.work += network.offer_ticks * network.customers
    _reinsert(plan)
    _keep_if_feasible(plan, np.inf)


@kernel
def _shift(plan: Plan, route: int, must_gain: bool) -> None:
    """Reinsert a customer of the route, preferring one with long legs."""
    limit = np.nextafter(penalised_cost(plan), -np.inf) if must_gain else np.inf
    most, chosen = -1.0, int64(-1)
    for node in plan.sequences[0, : _list_route(plan, route)]:
        score = uniform(plan.run) * (at(plan, at(plan, node).previous).leg + at(plan, node).leg)
        if score > most:
            most, chosen = score, node
    if chosen >= 0:
        remove(plan, chosen, int64(1))
        _reinsert(plan)
        _keep_if_feasible(plan, limit)


@kernel
def _two_opt_star(plan: Plan, route: int, other: int) -> None:
    """Make the best feasible exchange of two routes' tails."""
    network, one, two = plan.network, at(plan, route), at(plan, other)
    least, best_first, best_second = 0.0, route, other
    first, head_load = route, 0.0
    for _ in range(one.size + 1):
        second, tail_load = other, two.load
        for _ in range(two.size + 1):
            load = head_load + tail_load
            if max(load, one.load + two.load - load) <= network.capacity:
                delta = crossing_delta(plan, first, second, False)
                if (first == route and second == two.previous) or (
                    second == other and first == one.previous
                ):
                    delta -= network.vehicle_cost
                if delta < least:
                    least, best_first, best_second = delta, first, second
            second = at(plan, second).next
            tail_load -= at(plan, second).load
        first = at(plan, first).next
        head_load += at(plan, first).load
    plan.work += (one.size + 1) * (two.size + 1) * network.offer_ticks
    if least < 0:
        limit = penalised_cost(plan)
        cross(plan, best_first, best_second, boolean(0))
        _keep_if_feasible(plan, limit)


@kernel
def _geni(plan: Plan, route: int, other: int) -> None:
    """Move a route's worst-fitting customer between the two of another that are most like it."""
    network, limit = plan.network, penalised_cost(plan)
    if min(at(plan, route).size, at(plan, other).size) < 2:
        return
    ready, due, most, customer = network.ready, network.due, -np.inf, int64(0)
    for node in plan.sequences[0, : _list_route(plan, route)]:
        record = at(plan, node)
        before, after = min(record.previous, network.customers), min(record.next, network.customers)
        score = ready[node] - ready[before] + due[after] - due[node]
        score += at(plan, record.previous).leg + record.leg
        if score > most:
            most, customer = score, node
    early = late = int64(0)
    least = second_least = np.inf
    for node in plan.sequences[0, : _list_route(plan, other)]:
        score = distance(network, customer, node) + abs(due[node] - due[customer])
        if score < least:
            early, late, least, second_least = node, early, score, least
        elif score < second_least:
            late, second_least = node, score
    if due[late] < due[early]:
        early, late = late, early
    remove(plan, customer, int64(1))
    remove(plan, late, int64(1))
    insert(plan, customer, early)
    insert(plan, late, customer)
    plan.absent_count = 0
    _keep_if_feasible(plan, limit)


@kernel
def apply(slots: Slots, slot: int) -> float:
    plan, run = slots.plan, slots.plan.run
    operator, intensity, depth = run.action.operator, run.action.intensity, run.action.length
    take(slots, slot)
    plan.work += _CALL_TICKS
    if operator in (RADIAL_RUIN, TIME_RUIN):
        _ruin(plan, operator == TIME_RUIN, intensity)
    elif operator in (TWO_OPT_STAR, GENI):
        for _ in range(max(1, int(uniform(run) * int(depth * plan.open_count)))):
            if plan.open_count < 2 or charge(plan):
                break
            first = below(run, plan.open_count)
            route, other = plan.routes[first], plan.routes[other_below(run, plan.open_count, first)]
            if operator == GENI:
                _geni(plan, route, other)
            else:
                _two_opt_star(plan, route, other)
    else:
        for route in slots.seams[: _draw_routes(slots, depth if operator == SHIFT else intensity)]:
            if charge(plan):
                break
            if operator in (SWAP, OR_OPT):
                _swap_blocks(plan, route, 1 + (operator == OR_OPT))
            else:
                _shift(plan, route, operator == SHIFT)
    return put(slots, slot)
