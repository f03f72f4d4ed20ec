"""The instance in single precision, with every distance a whole number so that sums are exact."""

from typing import Any

import numpy as np
from numba import float32, int64, uint64

from neuhh.problems.geometry.distances import Distances
from neuhh.search import lanes
from neuhh.search.arrays import Integers, Numbers, Reals
from neuhh.search.compiling import kernel
from neuhh.search.structs import Struct

MOST_LEGS = 256  # on a draft, so that a leg's number fits the last byte of its cost
NOISE_PERIOD = 4096
# Limits are wider by this share, since a float32 blurs loads and times. The plan has the last word.
DOUBT = 2.0**-20

_LONGEST = 2.0**21  # a few such distances add up within the 24 bits of a float32
_LEAST_REACH = 256  # to a usual customer's last neighbour; with less, its first ones would blur
_ROUNDING_DOUBT = 4  # what the rounded legs of a route may add to its times
_BLINK_SHARE = 0.01
_KEY_RANKS = 2**14
_WINDOW = np.dtype([(name, np.float32) for name in ("ready", "due", "service")])


class Chart(Struct, fixed=True):
    usable: bool
    # Where each node is. With a matrix, `x` is the node's number.
    x: Reals
    y: Reals
    matrix: Reals  # empty in a plane
    inbound: Reals  # its transpose
    scale: float  # the chart's distance is floor(distance * scale + nudge)
    nudge: float
    vehicle_cost: float
    windows: Numbers  # by node, counted from when the depot opens
    # An absent customer's sort key has its rank in the upper half, then a byte to break ties.
    ranks: Integers  # by insertion order, the random one first, and node
    ties: Integers
    blinks: Reals  # zeros, and now and then a cost that makes a leg be overlooked


def new_chart(
    distances: Distances,
    planar_nudge: float | None,
    table: Reals,
    reach: Reals,
    vehicle_cost: float,
    windows: Reals,
    keys: Reals,
) -> Chart:
    """Return the chart, which is not usable if it lacks the distances or the precision.

    They lie in a plane, where `planar_nudge` rounds them, or else in `table` unless that is empty.
    """
    scale, nudge = float(distances.whole_scale or 0), planar_nudge or 0.5
    exact = 0 < scale * distances.longest <= _LONGEST
    if not exact:
        scale, nudge = _LONGEST / (distances.longest or 1.0), 0.5
    if planar_nudge is None:
        x, y = np.arange(distances.size), np.zeros(distances.size)
    else:
        x, y = ((distances.points - distances.points[-1])[:, :2] * scale).T
    matrix = np.multiply(table, scale, out=np.empty(table.shape, np.float32))
    np.rint(matrix, out=matrix)
    opens = windows[0, -1]
    times = (windows - [[opens], [opens], [0]]) * scale
    times[1] += times[1] * DOUBT + (0 if exact else _ROUNDING_DOUBT)
    ranks = np.zeros((1 + len(keys), distances.size), np.int32)
    for row, key in zip(ranks[1:], keys, strict=True):
        values, rank = np.unique(key, return_inverse=True)
        row[:] = rank * _KEY_RANKS // len(values) << 16
    noise = np.random.default_rng(0).random((2, NOISE_PERIOD + MOST_LEGS + lanes.LANES))
    known = planar_nudge is not None or len(table) > 0
    fine = reach.size > 0 and bool(np.median(reach[:, -1]) * scale > _LEAST_REACH)
    return Chart(
        usable=known and (exact or fine),
        x=np.ascontiguousarray(x, np.float32),
        y=np.ascontiguousarray(y, np.float32),
        matrix=matrix,
        inbound=matrix if distances.symmetric else matrix.T.copy(),
        scale=scale,
        nudge=nudge,
        vehicle_cost=round(min(vehicle_cost * scale, 2 * _LONGEST)),
        windows=np.ascontiguousarray(times.T, np.float32).view(_WINDOW).ravel(),
        ranks=ranks,
        ties=(noise[0] * 256).astype(np.int32) << 8,
        blinks=np.where(noise[1] < _BLINK_SHARE, 1e30, 0).astype(np.float32),
    )


@kernel(forceinline=True)
def span(chart: Chart, x: float, y: float, to_x: float, to_y: float) -> Any:
    """Return the distance from one place to another."""
    if len(chart.matrix):
        return chart.matrix[uint64(x), uint64(to_x)]
    dx, dy = x - to_x, y - to_y
    return np.floor(np.sqrt(dx * dx + dy * dy) + float32(chart.nudge))


@kernel(forceinline=True)
def spans(chart: Chart, matrix: Reals, x: float, y: float, xs: Reals, ys: Reals, start: int) -> Any:
    """Return `span` between one place and a vector of others; `matrix` gives the direction."""
    if len(matrix):
        return lanes.gather(matrix[uint64(int64(x))], xs, start)
    dx, dy = lanes.load(xs, start) - lanes.repeat(x), lanes.load(ys, start) - lanes.repeat(y)
    return lanes.floor(lanes.square_root(dx * dx + dy * dy) + lanes.repeat(float32(chart.nudge)))
