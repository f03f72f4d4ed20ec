"""Builds the kernels' view of an instance: node order, distances, neighbours and scales."""

import math

import numpy as np
from numba import types
from scipy.spatial import KDTree

from neuhh.problems.geometry.distances import Distances
from neuhh.problems.geometry.rules import EUCLIDEAN, EXACT, NEAREST, TENTHS, point_distance
from neuhh.problems.vrp.drafting.chart import new_chart
from neuhh.problems.vrp.instance import RELATIVE_SLACK, Instance
from neuhh.problems.vrp.network import Network
from neuhh.search.arrays import Integers, Reals
from neuhh.search.callbacks import bind
from neuhh.search.compiling import kernel
from neuhh.search.structs import Struct

MOST_TABULATED = 2500  # nodes; beyond this, distances are computed when needed
# For each rounding that the kernels do themselves: floor(distance * scale + nudge) * unit.
GRIDS = {EXACT: (0.0, 0.0, 1.0), NEAREST: (1.0, 0.5, 1.0), TENTHS: (10.0, 1e-9, 0.1)}

_TINY = 12  # customers
_NEIGHBOURS, _TIMED_NEIGHBOURS = 48, 80
_WAIT_SHARE = 0.1
_SAVINGS_NEIGHBOURS = 24
_TIMED_CANDIDATES = 128
_ROWS_AT_ONCE = 64
_LOAD_UNITS = 2.0**50  # in a vehicle, where demands are not whole numbers


class _Map(Struct):
    points: Reals
    norm: int
    rounding: int


@kernel
def _measure(places: _Map, tail: int, head: int) -> float:
    if tail == head:
        return 0.0
    return point_distance(places.points, places.norm, places.rounding, tail, head)


@kernel
def _tabulate(places: _Map, matrix: Reals) -> None:
    for tail in range(len(matrix)):
        for head in range(len(matrix)):
            matrix[tail, head] = _measure(places, tail, head)


def _map_order(instance: Instance) -> Integers:
    """Return the customers with neighbours close together, for the caches' sake, then the depot."""
    customers, matrix = instance.customers, instance.distances.matrix
    # In a matrix, the distances from a few nodes serve as coordinates.
    points = instance.distances.points if matrix is None else matrix[:: 1 + len(matrix) // 6].T
    return np.append(customers[KDTree(points[customers], leafsize=4).indices], instance.depot)


def _neighbours(
    distances: Distances, matrix: Reals, windows: Reals | None
) -> tuple[Integers, Reals]:
    """Return each customer's closest others, and how close they are.

    With windows, a pair is as far apart as its better order of visits: the leg, a share of the
    unavoidable wait and all of the unavoidable delay (Vidal et al.).
    """
    customers = distances.size - 1
    count = min(_NEIGHBOURS if windows is None else _TIMED_NEIGHBOURS, customers - 1)
    candidates: Integers
    if len(matrix) and (windows is not None or distances.matrix is not None):
        candidates = np.broadcast_to(np.arange(customers), (customers, customers))
    else:
        wanted = count if windows is None else _TIMED_CANDIDATES
        candidates = distances.subset(np.arange(customers)).nearest(wanted)
    near, reach = np.empty((customers, count), np.int32), np.empty((customers, count), np.float32)
    for first in range(0, customers if count else 0, _ROWS_AT_ONCE):
        rows = np.arange(first, min(first + _ROWS_AT_ONCE, customers))
        own, others = rows[:, None], candidates[rows]
        if others.shape[1] == customers:
            others = others[:1]
            out, back = matrix[rows, :-1], matrix[:-1, rows].T
        else:
            out = back = distances.between(own, others)
        if windows is not None:
            out, back = (
                _with_timing(out, own, others, windows),
                _with_timing(back, others, own, windows),
            )
        apart = np.where(own == others, np.inf, np.minimum(out, back))
        closest = np.sort(np.argpartition(apart, count - 1)[:, :count])
        closest = np.take_along_axis(
            closest, np.take_along_axis(apart, closest, 1).argsort(kind="stable"), 1
        )
        near[rows], reach[rows] = (np.take_along_axis(each, closest, 1) for each in (others, apart))
    return near, reach


def _with_timing(legs: Reals, tails: Integers, heads: Integers, windows: Reals) -> Reals:
    ready, due, service = windows
    wait = np.maximum(ready[heads] - legs - (due + service)[tails], 0)
    delay = np.maximum((ready + service)[tails] + legs - due[heads], 0)
    return legs + _WAIT_SHARE * wait + delay


def _savings(
    distances: Distances, near: Integers, out: Reals, back: Reals, one_way: bool
) -> Integers:
    near = near[:, :_SAVINGS_NEIGHBOURS]
    tails, heads = np.repeat(np.arange(len(near)), near.shape[1]), near.ravel()
    if one_way:
        tails, heads = np.append(tails, heads), np.append(heads, tails)
    saved = back[tails] + out[heads] - distances.between(tails, heads)
    order = np.argsort(-saved, kind="stable")
    order = order[saved[order] >= 0]
    return np.column_stack([tails[order], heads[order]]).astype(np.int32)


def _whole_loads(instance: Instance) -> tuple[Reals, float]:
    """Return demands and a capacity whose sums are exact, and never fit where the user's do not."""
    total = math.fsum(instance.demands)
    if total <= instance.capacity:
        return np.zeros(instance.size), 1.0
    if instance.whole_loads:
        return instance.demands, math.floor(instance.capacity)
    units = np.ceil(instance.demands / instance.capacity * _LOAD_UNITS)
    capacity = math.floor(_LOAD_UNITS * (1 + 0.9 * RELATIVE_SLACK))
    return np.minimum(units, capacity), capacity


def new_network(instance: Instance, paper_protocol: bool = False) -> Network:
    """Return the network; the paper's kernels keep times even without windows, and never draft."""
    order, customers = _map_order(instance), instance.size - 1
    distances = instance.distances.subset(order)
    norm, rounding = distances.rule
    places = _Map(points=distances.points, norm=norm, rounding=rounding)
    planar = norm == EUCLIDEAN and rounding in GRIDS and not distances.points[:, 2].any()
    scale, nudge, unit = GRIDS[rounding if planar else EXACT]
    matrix = distances.matrix
    if matrix is None:
        tabulated = instance.size <= MOST_TABULATED and (instance.timed or not planar)
        matrix = np.empty((instance.size * tabulated,) * 2)
        _tabulate(places, matrix)
    nodes = np.arange(instance.size)
    out, back = distances.between(customers, nodes), distances.between(nodes, customers)
    ready, service = instance.ready[order], instance.service[order]
    dearest = 2 * distances.longest + 1
    horizon = ready.max() + service.sum() + instance.size * dearest
    # Half the verifier's slack, since the kernels add times in another order.
    due = np.minimum((instance.due + instance.deadlines)[order] / 2, horizon)
    windows = np.stack([ready, due, service])
    near, reach = _neighbours(distances, matrix, windows if instance.timed else None)
    matrix = np.empty((0, 0)) if planar else matrix
    demand, capacity = _whole_loads(instance)
    demand = demand[order]

    breach_cost = 2 * customers * (dearest + instance.vehicle_cost)
    alone = np.maximum(ready[-1] + out, ready)
    late_alone = (alone > due) | (alone + service + back > due[-1])
    keys, weights = [demand, out, -out], [4, 2, 1]
    if instance.timed:
        keys, weights = [*keys, ready - due, -ready, due], [*weights, 2, 2, 2]
    reversible = distances.symmetric and not instance.timed
    spacing = float(reach[:, :4].mean()) if reach.size else 0.0
    radial = float(np.mean(out + back)) * instance.fewest_routes / customers
    insertion_keys = np.array(keys)
    chart = new_chart(
        distances,
        nudge if planar else None,
        matrix[: 0 if paper_protocol else None],
        reach,
        instance.vehicle_cost,
        windows,
        insertion_keys,
    )
    return Network(
        customers=customers,
        tiny=customers <= _TINY,
        file_nodes=order,
        plane=distances.points[:, : 2 * planar].ravel(),
        grid_scale=scale,
        grid_nudge=nudge,
        grid_unit=unit,
        matrix=matrix,
        inbound=matrix if distances.symmetric else matrix.T.copy(),
        measure=bind(_measure, places, types.float64, 2),
        demand=demand,
        capacity=capacity,
        mean_demand=float(demand[:customers].mean()),
        equal_demands=bool(np.ptp(demand[:customers]) == 0),
        timed=instance.timed or paper_protocol,
        reversible=reversible,
        ready=ready,
        due=due,
        service=service,
        vehicles=instance.vehicles or 4 * customers,
        fewest_routes=instance.fewest_routes,
        vehicle_cost=instance.vehicle_cost,
        round_trip=out + back + breach_cost * late_alone,
        near=near,
        reach=reach,
        savings=_savings(distances, near, out, back, not reversible),
        insertion_keys=insertion_keys,
        insertion_orders=np.repeat(np.arange(-1, len(keys)), [4, *weights]),
        spacing=spacing or 1.0,
        usual_leg=math.sqrt(spacing * (spacing + radial)) or 1.0,
        dearest_detour=dearest,
        breach_cost=breach_cost,
        lowest_price=(float(np.mean(out + back)) + instance.vehicle_cost or 1.0) / capacity,
        highest_price=2
        * (dearest + instance.vehicle_cost)
        * (1 if instance.whole_loads else 1e6 / capacity),
        offer_ticks=(8 if instance.timed else 5) + (0 if planar or len(matrix) else 10),
        slot_ticks=(3 if planar else 10) + 3 * instance.timed,
        chart=chart,
        draftable=chart.usable and customers > _TINY,
    )
