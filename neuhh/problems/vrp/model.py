"""The VRP as a problem of the search loop."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from neuhh.errors import InputError
from neuhh.problems.geometry.distances import Distances
from neuhh.problems.vrp import solutions, verification
from neuhh.problems.vrp.instance import Instance
from neuhh.problems.vrp.network import Network
from neuhh.problems.vrp.pools import CVRP_POOLS, VRPTW_POOLS
from neuhh.problems.vrp.preparation import new_network
from neuhh.problems.vrp.workspace import new_workspace
from neuhh.search.pool import Pool
from neuhh.search.problem import Problem, Solution, SolutionFile, Workspace
from neuhh.search.run import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TYPICAL_TICKS_PER_CUSTOMER = 5e6
_COLOURS = 10
_MOST_LABELLED = 60


class VRP(Problem):
    """Routes from one depot that serve every customer, at the least distance plus vehicle cost.

    Arrays have a row for each node, the depot included. `coords` may also be a `Distances`. A
    window is (ready, due) and bounds the start of service; travel time equals distance. One
    number as `service_times` applies to every customer. `vehicles=None` is an unlimited fleet.
    A solution is a list of routes, each a list of nodes without the depot.
    """

    kind = "vrp"
    default_seconds = 10.0
    solution_suffixes = (".sol", ".csv")

    def __init__(
        self,
        *,
        coords: ArrayLike | Distances | None = None,
        matrix: ArrayLike | None = None,
        demands: ArrayLike | None = None,
        capacity: float | None = None,
        depot: int = 0,
        time_windows: ArrayLike | None = None,
        service_times: ArrayLike | None = None,
        vehicles: int | None = None,
        vehicle_cost: float = 0,
        names: Sequence[str] | None = None,
        labels: Sequence[str] | None = None,
        rounding: str = "exact",
        name: str = "vrp",
    ) -> None:
        if not isinstance(coords, Distances):
            coords = Distances(coords, matrix, rounding=rounding)
        self.instance = Instance(
            coords,
            demands=demands,
            capacity=capacity,
            depot=depot,
            time_windows=time_windows,
            service_times=service_times,
            vehicles=vehicles,
            vehicle_cost=vehicle_cost,
            names=names,
            labels=labels,
        )
        self.name, self.names, self.rounding = name, self.instance.names, coords.rounding

    @property
    def size(self) -> int:
        """The number of customers."""
        return self.instance.size - 1

    @property
    def pools(self) -> Mapping[str, Pool]:
        return VRPTW_POOLS if self.instance.timed else CVRP_POOLS

    @property
    def default_controller(self) -> str:
        return "vrptw" if self.instance.timed else "cvrp"

    @property
    def typical_ticks(self) -> float:
        return _TYPICAL_TICKS_PER_CUSTOMER * self.size

    def checked(self, solution: Any) -> Solution:
        """Return the routes as plain lists; each customer must be in exactly one."""
        routes = verification.checked_routes(self.instance, solution)
        if faults := verification.coverage_faults(self.instance, routes):
            raise InputError("; ".join(faults))
        return routes

    def cost(self, solution: Any) -> float:
        routes = verification.checked_routes(self.instance, solution)
        return verification.total_cost(self.instance, routes)

    def violations(self, solution: Any) -> list[str]:
        routes = verification.checked_routes(self.instance, solution)
        return verification.violations(self.instance, routes)

    def prepare(self, pool: Pool, seconds: float) -> Network:
        return new_network(self.instance, pool.paper_protocol)

    def workspace(self, run: Run, pool: Pool, slots: int, prepared: Network) -> Workspace:
        return new_workspace(run, pool, slots, prepared)

    def traits(self) -> Mapping[str, float]:
        instance = self.instance
        customers, depot = instance.customers, instance.depot
        trip = 2 * float(instance.distances.between(depot, customers).mean())
        demands = instance.demands[customers]
        day = instance.due[depot] - instance.ready[depot]
        widths = np.minimum(instance.due, instance.due[depot]) - instance.ready
        if not 0 < day < math.inf:
            day = np.max(instance.due, where=np.isfinite(instance.due), initial=0) or 1.0
        stops = self.size / instance.fewest_routes
        if instance.service.any() and math.isfinite(instance.due[depot]):
            stops = min(stops, max(day / instance.service[customers].mean(), 1))
        traits = {
            "route_length": math.log(stops / 12) / math.log(8),
            "demand_spread": 2 * demands.std() / (demands.mean() or 1) - 1,
            "window_tightness": 1 - 2 * np.minimum(widths[customers] / day, 1).mean(),
            "vehicle_cost": instance.vehicle_cost / ((instance.vehicle_cost + trip) or 1),
            "size": math.log10(self.size / 300),
        }
        return {name: float(np.clip(value, -1, 1)) for name, value in traits.items()}

    def read_solution(self, path: Path) -> SolutionFile:
        return solutions.read(self.instance, path)

    def format_solution(self, solution: Solution, suffix: str) -> str:
        write = solutions.format_schedule if suffix.lower() == ".csv" else solutions.format_sol
        return write(self.instance, verification.checked_routes(self.instance, solution))

    def why_no_picture(self) -> str | None:
        return "the instance has no coordinates" if self.instance.distances.coords is None else None

    def draw(self, solution: Solution, axes: "Axes") -> None:
        points = self.instance.distances.picture_points()
        if points is None:
            raise InputError(self.why_no_picture())
        depot, width = self.instance.depot, min(1.5, 25 / math.sqrt(self.size))
        # One line for each colour, broken between routes: a line for each route takes seconds.
        with_gap, gap = np.vstack([points, [np.nan, np.nan]]), len(points)
        for first in range(min(len(solution), _COLOURS)):
            routes = solution[first::_COLOURS]
            stops = with_gap[[stop for route in routes for stop in (*route, gap)][:-1]]
            ends = with_gap[[stop for each in routes for stop in (each[0], depot, each[-1], gap)]]
            (line,) = axes.plot(*stops.T, "o-", linewidth=width, markersize=2.5 * width)
            axes.plot(*ends.T, ":", color=line.get_color(), linewidth=width / 2, zorder=1)
        axes.plot(*points[depot], "ks", markersize=8)
        if self.instance.names and self.size <= _MOST_LABELLED:
            for name, point in zip(self.instance.names, points, strict=True):
                axes.annotate(
                    name, point, (3, 3), textcoords="offset points", fontsize=7, parse_math=False
                )
        axes.set_aspect("equal")
