"""The stored solutions of a run, and the plan into which one at a time is loaded."""

import numpy as np

from neuhh.problems.vrp.overloading import elastic_penalty
from neuhh.problems.vrp.plan import Plan, at, charge
from neuhh.problems.vrp.pricing import breaches, penalised_cost, plain_cost
from neuhh.problems.vrp.sites import Site
from neuhh.problems.vrp.storing import load, store
from neuhh.search.arrays import Integers, Numbers, Reals
from neuhh.search.compiling import kernel
from neuhh.search.run import record_best, spend
from neuhh.search.structs import Struct

# Customers that the solution's routes or the trial's connect. The leader's record has the totals.
GROUP = np.dtype(
    [
        *((name, np.int64) for name in ("leader", "old_routes", "new_routes")),
        ("gain", np.float64),
        ("taken", np.bool_),
    ],
    align=True,
)

_LAST_DIGITS = 1e-12


class Slots(Struct):
    plan: Plan
    links: Integers  # by slot: each customer's successor, and its predecessor
    tolls: Reals  # by slot: each route's toll, under its first customer
    trial: Plan  # a region, or a solution with one route fewer and some customers still absent
    whole: Site  # of the plan
    region: Site  # of the trial
    groups: Numbers  # by customer of the region
    waiting: Integers  # the customers that are absent from the trial
    absences: Integers  # how often each customer has been left out of the trial
    seams: Integers  # the customers that a route exchange displaced
    loaded: int = -1  # the slot that the plan equals
    waiting_count: int = 0
    last_tolerance: float = 0.0  # of a burst on the whole solution
    regions_begun: bool = False
    best_stored_at: int = 0  # in ticks
    salvaged_at: int = 0  # in ticks


@kernel
def take(slots: Slots, slot: int) -> None:
    """Load a slot into the plan, unless it is there already."""
    plan = slots.plan
    if slots.loaded != slot:
        load(plan, slots.links[slot])
        for route in plan.routes[: plan.open_count]:
            plan.tolls[route] = slots.tolls[slot, at(plan, route).next]


@kernel
def put(slots: Slots, slot: int) -> float:
    """Store the plan in a slot, and return the cost that the loop is told.

    An overloaded solution is ranked by its penalised cost, but always behind the best feasible one.
    """
    plan, network = slots.plan, slots.plan.network
    store(plan, slots.links[slot])
    for route in plan.routes[: plan.open_count]:
        slots.tolls[slot, at(plan, route).next] = plan.tolls[route]
    slots.loaded = slot
    charge(plan)
    best = plan.run.best_cost
    if breaches(plan) == 0 and plan.excess == 0:
        return plain_cost(plan)
    if breaches(plan) == 0 and best < network.breach_cost:
        return max(penalised_cost(plan) + elastic_penalty(plan), np.nextafter(best, np.inf))
    faults = 1 + breaches(plan) + plan.excess / network.capacity
    return plain_cost(plan) + network.breach_cost * faults


@kernel(forceinline=True)
def is_new_best(slots: Slots) -> bool:
    """Return True if the plan is feasible, and cheaper than the best solution so far."""
    plan = slots.plan
    cheaper = plain_cost(plan) < plan.run.best_cost * (1 - _LAST_DIGITS)
    return cheaper and plan.excess == 0 and breaches(plan) == 0


@kernel
def note_if_best(slots: Slots) -> None:
    """Record the committed plan if it is a new best, unless that copy would dominate the work."""
    plan, run = slots.plan, slots.plan.run
    if is_new_best(slots) and run.ticks - slots.best_stored_at >= 8 * (plan.customers - 200):
        store(plan, slots.links[run.best_slot])
        slots.best_stored_at = run.ticks
        record_best(run, plain_cost(plan))


@kernel
def copy(slots: Slots, source: int, target: int) -> None:
    links = slots.links
    for row in range(2):
        for customer in range(links.shape[2]):
            links[target, row, customer] = links[source, row, customer]
    if slots.loaded == target and source != target:
        slots.loaded = -1
    spend(slots.plan.run, 20 + links.shape[2] // 4)


@kernel
def broken_share(slots: Slots, first: int, second: int) -> float:
    """Return the share of the legs at each customer that the other solution lacks, either way."""
    one, two, broken = slots.links[first], slots.links[second], 0
    for customer in range(one.shape[1]):
        after, before = one[0, customer], one[1, customer]
        same = int(after == two[0, customer]) + int(before == two[1, customer])
        reverse = int(after == two[1, customer]) + int(before == two[0, customer])
        broken += 2 - max(same, reverse)
    spend(slots.plan.run, 20 + one.shape[1])
    return broken / (2 * one.shape[1])
