"""The instance as the kernels read it: customers 0 to n - 1 in map order, then the depot."""

import numpy as np
from numba import uint64

from neuhh.problems.vrp.drafting.chart import Chart
from neuhh.search.arrays import Integers, Reals
from neuhh.search.callbacks import Callback, evaluate
from neuhh.search.compiling import kernel
from neuhh.search.structs import Struct


class Network(Struct, fixed=True):
    """Read-only, so runs may share one."""

    customers: int
    tiny: bool  # a run soon exhausts the instance, and ends before a schedule has moved
    file_nodes: Integers  # each node's number in the user's order
    # Distances come from the first of these three that is not empty. In a plane, a square root is
    # quicker than a matrix, whose rows miss the caches.
    plane: Reals  # x and y of each node, in one row
    matrix: Reals
    measure: Callback  # measure(first, second)
    # Rounding in the plane, as `preparation.GRIDS` has it: choosing a rule would take too long.
    grid_scale: float
    grid_nudge: float
    grid_unit: float
    inbound: Reals  # the transpose of `matrix`
    demand: Reals  # whole numbers, so that sums are exact
    capacity: float
    mean_demand: float
    equal_demands: bool
    timed: bool
    reversible: bool  # a route costs the same, and stays feasible, when driven backwards
    ready: Reals
    due: Reals
    service: Reals
    vehicles: int
    fewest_routes: int  # that can carry the total demand
    vehicle_cost: float
    round_trip: Reals  # the cost of serving each customer alone
    near: Integers  # by customer: the closest others in space and time
    reach: Reals  # how close they are
    savings: Integers  # pairs of customers, the most worth joining first
    insertion_keys: Reals  # by order and customer; the largest key is inserted first
    insertion_orders: Integers  # rows of the keys, repeated by weight; -1 is a random order
    spacing: float  # of neighbouring customers
    usual_leg: float
    dearest_detour: float
    breach_cost: float  # more than any feasible solution costs
    lowest_price: float  # of a unit of excess load
    highest_price: float
    offer_ticks: int  # to price one leg
    slot_ticks: int  # to price a vector of legs on a draft
    chart: Chart
    draftable: bool


@kernel(forceinline=True)
def _look_up(network: Network, matrix: Reals, first: int, second: int) -> float:
    if len(network.plane):
        plane, one, two = network.plane, uint64(2 * first), uint64(2 * second)
        dx, dy = plane[one] - plane[two], plane[one + uint64(1)] - plane[two + uint64(1)]
        length = np.sqrt(dx * dx + dy * dy)
        if network.grid_scale == 0:
            return length
        return np.floor(length * network.grid_scale + network.grid_nudge) * network.grid_unit
    if len(matrix):
        return matrix[uint64(first), uint64(second)]
    return evaluate(network.measure, first, second)


@kernel(forceinline=True)
def distance(network: Network, tail: int, head: int) -> float:
    """Return a leg's length, which is also its travel time. Nodes from n up are the depot."""
    depot = network.customers
    return _look_up(network, network.matrix, min(tail, depot), min(head, depot))


@kernel(forceinline=True)
def distance_into(network: Network, head: int, tail: int) -> float:
    """Return `distance(tail, head)` from the head's row: a column would miss the caches."""
    return _look_up(network, network.inbound, head, min(tail, network.customers))
