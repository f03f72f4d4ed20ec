"""The user's numbers, checked once. No kernel is involved."""

import math
from collections.abc import Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neuhh.errors import InputError
from neuhh.problems.formats.limits import MAX_MAGNITUDE, check_size
from neuhh.problems.geometry.distances import Distances
from neuhh.search.arrays import Reals

MAX_STOPS = 200_000
# Decimal loads and times are binary fractions, so 1.1 + 2.2 must be allowed to fit 3.3.
RELATIVE_SLACK = 1e-12


def shown(value: float) -> str:
    """Return a number for a message or a file, without the noise in its last digits."""
    return f"{value:.15g}"


def _amount(value: Any, what: str) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= MAX_MAGNITUDE:
        raise InputError(f"{what} must be a number from 0 to {MAX_MAGNITUDE:g}, not {value!r:.40}")
    return float(value)


def _whole(value: Any, what: str, least: int, most: float) -> int:
    if not isinstance(value, Real) or not least <= float(value) <= most or float(value) % 1:
        limits = f"from {least} to {most:,.0f}"
        raise InputError(f"{what} must be a whole number {limits}, not {value!r:.40}")
    return int(float(value))


def _array(values: ArrayLike, what: str, shape: tuple[int, ...]) -> Reals:
    try:
        array = np.asarray(values).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError):
        raise InputError(f"{what} must be real numbers, in shape {shape}") from None
    if array.shape != shape:
        raise InputError(f"{what} must have shape {shape}, the depot included, not {array.shape}")
    return array


class Instance:
    """Stops, vehicles and windows, with nodes in file order. Impossible ones are refused.

    `labels` are what messages call the nodes when there are no `names`.
    """

    def __init__(
        self,
        distances: Distances,
        *,
        demands: ArrayLike | None = None,
        capacity: float | None = None,
        depot: int = 0,
        time_windows: ArrayLike | None = None,
        service_times: ArrayLike | None = None,
        vehicles: int | None = None,
        vehicle_cost: float = 0,
        names: Sequence[str] | None = None,
        labels: Sequence[str] | None = None,
    ) -> None:
        size = distances.size
        check_size(size, MAX_STOPS, "a VRP")
        if size < 2:
            raise InputError("there is a depot but no customer")
        self.distances, self.size = distances, size
        self.depot = _whole(depot, "the depot", 0, size - 1)
        self.customers = np.delete(np.arange(size), self.depot)
        self.names = None if names is None else [str(name) for name in names]
        if self.names is not None and len(self.names) != size:
            raise InputError(f"{len(self.names)} names for {size} nodes, the depot included")
        self._labels = labels
        if demands is not None and capacity is None:
            raise InputError("demands need a vehicle capacity; give one with --capacity")
        if demands is None and capacity is not None:
            raise InputError("a capacity is given, but no demands")
        self.demands = np.zeros(size) if demands is None else _array(demands, "demands", (size,))
        self.capacity = math.inf if capacity is None else _amount(capacity, "the capacity")
        self.vehicles = None if vehicles is None else _whole(vehicles, "vehicles", 1, 1e9)
        self.vehicle_cost = _amount(vehicle_cost, "the vehicle cost")
        self.timed = time_windows is not None
        windows = [(0, math.inf)] * size if time_windows is None else time_windows
        self.ready, self.due = _array(windows, "time windows", (size, 2)).T
        if service_times is None or isinstance(service_times, Real):
            self.service = np.full(size, _amount(service_times or 0, "the service time"))
            self.service[self.depot] = 0
        else:
            self.service = _array(service_times, "service times", (size,))
        self._check_ranges()
        self._check_loads()
        if self.timed:
            self._check_windows()

    def label(self, node: int) -> str:
        """Return what a message calls a node."""
        if self.names and self.names[node]:
            return f"stop {self.names[node][:60]!r}"
        return self._labels[node] if self._labels else f"node {node}"

    def _check_ranges(self) -> None:
        open_due = np.where(self.due == math.inf, 0, self.due)
        columns = {"demand": self.demands, "service time": self.service}
        for what, values in (columns | {"ready time": self.ready, "due time": open_due}).items():
            for node in np.flatnonzero(~((values >= 0) & (values <= MAX_MAGNITUDE)))[:1]:
                fault = f"{what} of {self.label(node)} ({shown(values[node])})"
                if what == "demand" and values[node] < 0:
                    raise InputError(f"{fault} is negative; pickups are not supported")
                raise InputError(f"{fault} must be from 0 to {MAX_MAGNITUDE:g}")
        for what, values in columns.items():
            if values[self.depot]:
                raise InputError(
                    f"the depot, {self.label(self.depot)}, has a {what} of "
                    f"{shown(values[self.depot])}; a depot's must be 0"
                )
        matrix = self.distances.matrix
        if matrix is not None and matrix.min() < 0:
            tail, head = np.argwhere(matrix < 0)[0]
            raise InputError(f"distance from {self.label(tail)} to {self.label(head)} is negative")

    @cached_property
    def whole_loads(self) -> bool:
        return not (self.demands % 1).any()

    @cached_property
    def load_limit(self) -> float:
        """The most that a vehicle may carry."""
        return self.capacity * (1 if self.whole_loads else 1 + RELATIVE_SLACK)

    @cached_property
    def deadlines(self) -> Reals:
        """The latest start of service at each node, and the latest return to the depot."""
        return self.due + np.minimum(self.due * RELATIVE_SLACK, 0.05)

    @cached_property
    def fewest_routes(self) -> int:
        """A bound from the total demand, and from the stops that fill over half a vehicle."""
        total = math.fsum(self.demands)
        by_total = math.ceil(total / self.load_limit) if total else 0
        return max(1, by_total, int((2 * self.demands > self.load_limit).sum()))

    def _check_loads(self) -> None:
        capacity = shown(self.capacity)
        for node in np.flatnonzero(self.demands > self.load_limit)[:1]:
            raise InputError(
                f"demand of {self.label(node)} ({shown(self.demands[node])}) "
                f"exceeds vehicle capacity ({capacity})"
            )
        if self.vehicles is not None and self.vehicles < self.fewest_routes:
            raise InputError(
                f"the fleet of {self.vehicles} is too small: demands that total "
                f"{shown(math.fsum(self.demands))} need at least {self.fewest_routes} vehicles "
                f"of capacity {capacity}; see --vehicles"
            )

    def _check_windows(self) -> None:
        for node in np.flatnonzero(self.ready > self.due)[:1]:
            raise InputError(
                f"time window of {self.label(node)} closes ({shown(self.due[node])}) "
                f"before it opens ({shown(self.ready[node])})"
            )
        nodes, matrix = np.arange(self.size), self.distances.matrix
        out, back = (
            self.distances.between(self.depot, nodes),
            self.distances.between(nodes, self.depot),
        )
        fault = self._unreachable(out, back)
        if fault and matrix is not None:  # a matrix may be quicker by way of other stops
            from scipy.sparse.csgraph import csgraph_from_dense, dijkstra  # slow to import

            graph = csgraph_from_dense(matrix + self.service[:, None], null_value=np.inf)
            out, back = (dijkstra(way, indices=self.depot) for way in (graph, graph.T))
            fault = self._unreachable(out, back - self.service)
        if fault:
            raise InputError(fault)

    def _unreachable(self, out: Reals, back: Reals) -> str | None:
        arrival = self.ready[self.depot] + out
        for node in np.flatnonzero(arrival > self.deadlines)[:1]:
            return (
                f"time window of {self.label(node)} cannot be met from the depot: it closes at "
                f"{shown(self.due[node])}, and the earliest arrival is {arrival[node]:.10g}"
            )
        home = np.maximum(arrival, self.ready) + self.service + back
        for node in np.flatnonzero(home > self.deadlines[self.depot])[:1]:
            return (
                f"{self.label(node)} cannot be served in time to return: the depot closes at "
                f"{shown(self.due[self.depot])}, and the earliest return is {home[node]:.10g}"
            )
        return None
