"""Greedy insertion of the absent customers, among the legs near each one."""

import numpy as np
from numba import int64, uint64

from neuhh.problems.vrp.editing import insert, open_route
from neuhh.problems.vrp.network import distance, distance_into
from neuhh.problems.vrp.plan import Plan, at, larger, smaller
from neuhh.problems.vrp.pricing import load_price, penalised_cost, toll_at
from neuhh.search.compiling import kernel
from neuhh.search.randomness import below, shuffle

_MEAN_BLINK_GAP = 150
# A neighbour is not tried once this share of its distance exceeds the best cost so far.
_LEAST_DETOUR_SHARE = 0.45
_LONG_LEG = 3.0  # in usual legs
_MOST_SORTED = 100
_MOST_LISTED_LEGS = 24
_CUSTOMER_TICKS = 55


@kernel(forceinline=True)
def detour(plan: Plan, customer: int, tail: int) -> float:
    """Return the length that a visit after `tail` adds; infinite if it would make anyone late."""
    network, before, index = plan.network, at(plan, tail), uint64(customer)
    there = distance_into(network, customer, tail)
    onward = distance(network, customer, before.next)
    added = there + onward - before.leg
    if network.timed:
        start = larger(before.leave + there, network.ready[index])
        arrival = start + network.service[index] + onward
        delay = larger(start - network.due[index], arrival - at(plan, before.next).latest)
        return np.inf if delay > 0 else added
    return added


@kernel(forceinline=True)
def _blinks(plan: Plan) -> bool:
    """Return True now and then, to overlook the best leg so far. A countdown saves the draws."""
    plan.until_blink -= 1
    if plan.until_blink >= 0:
        return False
    plan.until_blink = below(plan.run, int64(2 * _MEAN_BLINK_GAP))
    return True


@kernel(forceinline=True)
def _cheaper_side(plan: Plan, customer: int, node: int) -> tuple[float, int]:
    """Return the detour and the tail of the cheaper of the two legs at a node."""
    previous = at(plan, node).previous
    before, after = detour(plan, customer, previous), detour(plan, customer, node)
    return smaller(before, after), previous if before < after else node


@kernel
def cheapest_leg(plan: Plan, customer: int, least: float, lowest_toll: float) -> int:
    """Return the tail of the cheapest leg for a customer, or -1 if none costs under `least`.

    Neighbour lists miss long legs that pass close by, so the gaps and the hosts' depot legs are
    tried too. The time taken does not depend on the size of the instance.
    """
    network, demand, chosen = plan.network, at(plan, customer).load, int64(-1)
    gaps = plan.gaps[max(plan.gap_count - _MOST_LISTED_LEGS, 0) : plan.gap_count]
    offers, opening = len(gaps), _opening_cost(plan)
    for tail in gaps:
        route = at(plan, tail).route
        cost = load_price(plan, route, demand) + detour(plan, customer, tail)
        cost += opening * (at(plan, route).size == 0)
        if cost < least and not _blinks(plan):
            least, chosen = cost, tail
    near, reach = network.near[uint64(customer)], network.reach[uint64(customer)]
    for rank in range(len(near)):
        if reach[rank] * _LEAST_DETOUR_SHARE + lowest_toll * demand > least:
            break
        neighbour = int64(near[rank])
        route = at(plan, neighbour).route
        penalty = load_price(plan, route, demand)
        offers += 1
        if (penalty < least) & (route != neighbour):
            offers += 2
            added, tail = _cheaper_side(plan, customer, neighbour)
            if penalty + added < least and not _blinks(plan):
                least, chosen = penalty + added, tail
    for route in plan.hosts[: min(plan.host_count, _MOST_LISTED_LEGS)]:
        penalty = load_price(plan, route, demand)
        offers += 1
        if (penalty < least) & (at(plan, route).size > 0):
            offers += 2
            added, tail = _cheaper_side(plan, customer, route)
            if penalty + added < least and not _blinks(plan):
                least, chosen = penalty + added, tail
    plan.work += _CUSTOMER_TICKS + offers * network.offer_ticks
    return chosen


@kernel(forceinline=True)
def _opening_cost(plan: Plan) -> float:
    network = plan.network
    return network.vehicle_cost + network.breach_cost * (plan.route_count >= plan.vehicles)


@kernel(forceinline=True)
def _lowest_toll(plan: Plan) -> float:
    """Return about the least that a unit of the absent load will pay, which is at a host."""
    if plan.stiffness == 0 or plan.host_count == 0:
        return 0.0
    lowest = np.inf
    for route in plan.hosts[: min(plan.host_count, _MOST_LISTED_LEGS)]:
        lowest = smaller(lowest, toll_at(plan, route, at(plan, route).load))
    return lowest


@kernel
def order_absent(plan: Plan) -> None:
    """Sort the absent by one of the network's keys, or by none; the last goes in first."""
    absent, count, keys = plan.absent, plan.absent_count, plan.network.insertion_keys
    shuffle(plan.run, absent, count)
    order = plan.network.insertion_orders[below(plan.run, len(plan.network.insertion_orders))]
    if order < 0 or count > _MOST_SORTED:
        return
    key = keys[order]
    for end in range(1, count):
        customer, place = absent[end], end
        while place > 0 and key[absent[place - 1]] > key[customer]:
            absent[place] = absent[place - 1]
            place -= 1
        absent[place] = customer
    plan.work += count * (16 + count // 2)


@kernel
def recreate(plan: Plan, limit: float) -> None:
    """Insert the absent one by one. Give up, leaving some absent, once the cost passes `limit`."""
    network, waiting_load = plan.network, 0.0
    order_absent(plan)
    for customer in plan.absent[: plan.absent_count]:
        waiting_load += at(plan, customer).load
    while plan.absent_count > 0:
        customer, toll = plan.absent[plan.absent_count - 1], _lowest_toll(plan)
        load = at(plan, customer).load
        waiting_load -= load
        slack = limit - penalised_cost(plan) - toll * waiting_load
        alone = network.round_trip[customer] + _opening_cost(plan)
        alone += plan.pull * load * (network.capacity - load / 2)
        tail = cheapest_leg(plan, customer, min(alone, slack), toll)
        if tail < 0:
            if alone > slack:
                return
            tail = open_route(plan)
            plan.hosts[plan.host_count] = tail
            plan.host_count += 1
        place(plan, customer, tail)
        plan.absent_count -= 1


@kernel(forceinline=True)
def place(plan: Plan, customer: int, tail: int) -> None:
    """Insert a customer, and list the leg that leaves it if that is long."""
    insert(plan, customer, tail)
    plan.gaps[plan.gap_count] = customer
    plan.gap_count += at(plan, customer).leg > _LONG_LEG * plan.network.usual_leg
