"""Whole-number distances between the nodes that the kernels arrange in a cycle.

Every instance becomes a symmetric round trip. An open path gets one more city, the hub, which
joins its two ends at no cost. With one-way distances each city becomes twin nodes, 2c to arrive
at and 2c + 1 to leave from. Edges that every tour must hold cost `-BARRIER` and edges that none
may hold cost `BARRIER`, so no move that gains ever breaks a constraint.
"""

import numpy as np

from neuhh.problems.geometry.distances import Distances
from neuhh.problems.geometry.rules import EUCLIDEAN, EXPLICIT, point_distance
from neuhh.problems.tsp.compiling import inlined_kernel, node_kernel
from neuhh.search.arrays import Integers, Reals
from neuhh.search.structs import Struct

NODE = np.uint32  # unsigned, so that numba indexes with it and tests for no negative index
NOBODY = -1
BARRIER = 2**56
_LONGEST_TOUR = 2.0**52  # exact as a float
_PACE, _OTHER_PACE, _TWIN_PACE = {EUCLIDEAN: 1.5, EXPLICIT: 1.9}, 2.6, 2.8


class Metric(Struct, fixed=True):
    points: Reals
    matrix: Reals
    norm: int
    rounding: int
    scale: float
    nudge: float  # 0.5 where scaled distances are whole but for the last digit
    plain: bool  # Euclidean, without a hub
    one_way: bool  # a reversed path has another length
    width: int  # nodes for each city
    size: int  # nodes in all
    hub: int  # these three are cities, or NOBODY
    start: int
    end: int
    pace: float  # what a counted piece of work costs in ticks


def search_pace(distances: Distances, width: int) -> float:
    """Return the ticks that a counted piece of work takes with `width` nodes for each city."""
    return _TWIN_PACE if width == 2 else _PACE.get(distances.rule.norm, _OTHER_PACE)


def new_metric(distances: Distances, is_open: bool, start: int, end: int, twins: bool) -> Metric:
    """Return the kernels' view of the distances. Without `twins`, one-way ones stay one-way."""
    cities = distances.size + is_open
    finest = min(_LONGEST_TOUR / cities / (distances.longest or 1.0), 1e300)
    whole = distances.whole_scale if (distances.whole_scale or np.inf) <= finest else None
    width = 2 if twins and not distances.symmetric else 1
    norm = distances.rule.norm
    return Metric(
        points=np.ascontiguousarray(distances.points),
        matrix=np.empty((0, 0)) if distances.matrix is None else distances.matrix,
        norm=norm,
        rounding=distances.rule.rounding,
        scale=whole or finest,
        nudge=0.5 if whole else 0.0,
        plain=norm == EUCLIDEAN and not is_open,
        one_way=width == 1 and not distances.symmetric,
        width=width,
        size=cities * width,
        hub=distances.size if is_open else NOBODY,
        start=start if is_open else NOBODY,
        end=end if is_open else NOBODY,
        pace=search_pace(distances, width),
    )


@inlined_kernel
def _scaled(metric: Metric, length: float) -> int:
    return int(np.floor(length * metric.scale + metric.nudge))


@node_kernel
def _any_distance(metric: Metric, first: int, second: int) -> int:
    directed = metric.one_way
    if metric.width == 2:
        if first ^ second == 1:
            return -BARRIER
        if (first ^ second) & 1 == 0:
            return BARRIER
        if second & 1:
            first, second = second, first
        first, second, directed = first >> 1, second >> 1, True
    if first == metric.hub:
        return -BARRIER if second == metric.start or (second == metric.end and not directed) else 0
    if second == metric.hub:
        return -BARRIER if first == metric.end or (first == metric.start and not directed) else 0
    if metric.norm == EXPLICIT:
        return _scaled(metric, metric.matrix[first, second])
    return _scaled(
        metric, point_distance(metric.points, metric.norm, metric.rounding, first, second)
    )


@inlined_kernel
def distance(metric: Metric, first: int, second: int) -> int:
    """Return the cost of the edge from one node to another."""
    if metric.plain:
        length = point_distance(metric.points, EUCLIDEAN, metric.rounding, first, second)
        return _scaled(metric, length)
    return _any_distance(metric, first, second)


@node_kernel
def tour_length(metric: Metric, order: Integers) -> int:
    """Return a cycle's length, plus `BARRIER` if it lacks an edge that every tour must hold."""
    missing = (
        (metric.start != NOBODY) + (metric.end != NOBODY) + (metric.width - 1) * metric.size // 2
    )
    total, previous = 0, order[metric.size - 1]
    for node in order:
        cost = distance(metric, previous, node) if node != previous else 0
        if cost == -BARRIER:
            missing -= 1
        else:
            total += cost
        previous = node
    return total + BARRIER * (missing > 0)
