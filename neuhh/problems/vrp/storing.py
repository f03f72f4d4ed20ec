"""Moves a solution between a plan and its compact, stored form."""

from numba import int64

from neuhh.problems.vrp.editing import clear, fill, open_route
from neuhh.problems.vrp.plan import Plan, at, commit
from neuhh.search.arrays import Integers
from neuhh.search.compiling import kernel


@kernel
def load(plan: Plan, links: Integers) -> None:
    """Take a stored solution: rows of each customer's successor and predecessor, n the depot."""
    clear(plan)
    depot, row = plan.network.customers, int64(0)
    for first in range(depot):
        if links[1, first] == depot:
            node, count = first, int64(0)
            while node != depot:
                plan.sequences[row, count] = node
                node, count = links[0, node], count + 1
            fill(plan, open_route(plan), row, count)
    plan.absent_count = 0
    commit(plan)


@kernel
def store(plan: Plan, links: Integers) -> None:
    """Write the solution as `load` reads it, and recount the length, which sums of changes blur."""
    depot, length = plan.network.customers, 0.0
    for customer in range(depot):
        record = at(plan, customer)
        links[0, customer] = min(record.next, depot)
        links[1, customer] = min(record.previous, depot)
        length += record.leg
    for route in plan.routes[: plan.open_count]:
        length += at(plan, route).leg
    plan.length = plan.saved_length = length
    plan.work += 2 * depot
