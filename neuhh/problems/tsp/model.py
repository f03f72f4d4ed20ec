"""A TSP instance: its cities, its cost, and what the search loop needs of it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from neuhh.errors import InputError, unknown_name
from neuhh.problems.geometry.distances import Distances
from neuhh.problems.tsp import tour_files
from neuhh.problems.tsp.metric import search_pace
from neuhh.problems.tsp.pools import POOLS
from neuhh.problems.tsp.slots import BYTES_PER_NODE
from neuhh.problems.tsp.traits import measure_traits
from neuhh.problems.tsp.workspace import Prepared, new_workspace, prepare
from neuhh.search.pool import Pool
from neuhh.search.problem import Problem, Solution, SolutionFile, Workspace
from neuhh.search.run import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POPULATION_BYTES = 2**28
_MOST_LABELS = 60
_MOST_CONTROLLED = 20_000  # `tsp` was trained on up to 16,000 cities


class TSP(Problem):
    """Visit every city once, by the shortest tour.

    Give `coords` (rows of x, y and perhaps z), `latlon` (rows of latitude and longitude, for
    great-circle kilometres) or `matrix`, whose entry [i, j] is the way from i to j. Beside a
    matrix, `coords` only serve for pictures. `rounding` is "exact", "nint" or "dimacs"; "file"
    means the rule of `metric`, which may be a TSPLIB EDGE_WEIGHT_TYPE.

    The tour returns to its first city unless `open` is true or `start` or `end` fixes a city, by
    name or by number from 0. The same city for both gives a round trip that is listed from there.
    `ids` are the cities' numbers in `.tour` files, by default 1 to n.
    """

    kind = "tsp"
    default_seconds = 10.0
    solution_suffixes = (".tour", ".csv")

    def __init__(
        self,
        coords: ArrayLike | Distances | None = None,
        matrix: ArrayLike | None = None,
        *,
        latlon: ArrayLike | None = None,
        names: Iterable[object] | None = None,
        rounding: str | None = None,
        metric: str = "EUCLIDEAN",
        name: str = "tsp",
        open: bool | None = None,
        start: str | int | None = None,
        end: str | int | None = None,
        ids: ArrayLike | None = None,
    ) -> None:
        if latlon is not None:
            if coords is not None or matrix is not None:
                raise InputError("give latlon alone, without coords or matrix")
            coords, metric = latlon, "GREAT_CIRCLE"
        if not isinstance(coords, Distances):
            rounding = rounding or ("exact" if metric in ("EUCLIDEAN", "GREAT_CIRCLE") else "file")
            coords = Distances(coords, matrix, metric=metric, rounding=rounding)
        self.distances, self.name, self.rounding = coords, name, coords.rounding
        self.names = None if names is None else [str(each) for each in names]
        self.ids = np.arange(1, self.size + 1) if ids is None else np.asarray(ids)
        for what, labels in ("names", self.names), ("ids", self.ids):
            if labels is not None and len(labels) != self.size:
                raise InputError(f"{len(labels)} {what} for {self.size} cities")
        self.start, self.end = self._city("start", start), self._city("end", end)
        returns = self.end is not None and self.end == self.start
        if returns and open and self.size > 1:
            raise InputError("an open tour cannot start and end at the same city")
        if open is False and self.end is not None and not returns:
            raise InputError("a round trip ends where it starts; leave out end, or make it open")
        has_fixed_end = self.start is not None or self.end is not None
        self.open = has_fixed_end and not returns if open is None else open
        self.end = None if returns else self.end

    def _city(self, role: str, city: str | int | None) -> int | None:
        if isinstance(city, str):
            names = self.names or []
            found = [index for index, name in enumerate(names) if name == city] or [
                index for index, name in enumerate(names) if name.casefold() == city.casefold()
            ]
            if len(found) > 1:
                raise InputError(f"{role}: {len(found)} cities are named {city!r}; give a number")
            if not found and not (city.isdecimal() and len(city) < 20):
                if names:
                    raise unknown_name(f"{role} city", city, names)
                raise InputError(f"{role}: the cities have no names; give a number, not {city!r}")
            city = found[0] if found else int(city)
        if city is not None and not (isinstance(city, int | np.integer) and 0 <= city < self.size):
            raise InputError(f"{role} must be a name or from 0 to {self.size - 1}, not {city}")
        return None if city is None else int(city)

    @property
    def size(self) -> int:
        return self.distances.size

    @property
    def pools(self) -> Mapping[str, Pool]:
        return POOLS

    @property
    def typical_ticks(self) -> float:
        width = 1 if self.distances.symmetric else 2
        nodes = width * self.size
        # Beyond a few thousand nodes the population outgrows the processor's cache.
        crowding = min(max(nodes / 5000, 1.0), 3.0)
        return 4e9 / 3 * search_pace(self.distances, width) * (nodes / 1000) ** 1.3 * crowding

    @property
    def suits_default_controller(self) -> bool:
        return self.size <= _MOST_CONTROLLED

    def label(self, city: int) -> str:
        """Return what a message calls a city."""
        return repr(self.names[city]) if self.names else f"city {self.ids[city]}"

    def checked(self, solution: Any) -> Solution:
        try:
            tour = list(solution)
        except TypeError:
            raise InputError("a tour must be a list of cities") from None
        for city in tour:
            if not (isinstance(city, int | np.integer) and 0 <= city < self.size):
                raise InputError(f"a tour holds cities 0 to {self.size - 1}, not {city!r:.40}")
        visits = Counter(tour)
        if len(visits) < len(tour):
            raise InputError(f"the tour visits {self.label(visits.most_common(1)[0][0])} twice")
        if len(tour) < self.size:
            missed = next(city for city in range(self.size) if city not in visits)
            raise InputError(
                f"the tour has {len(tour)} of {self.size} cities, and misses {self.label(missed)}"
            )
        return [int(city) for city in tour]

    def stops(self, solution: Solution) -> Solution:
        """Return the cities in the order of travel: a round trip lists its first one again."""
        return solution if self.open else [*solution, solution[0]]

    def cost(self, solution: Any) -> float:
        stops = self.stops(self.checked(solution))
        return self.distances.total(stops[:-1], stops[1:])

    def violations(self, solution: Any) -> list[str]:
        ends = ("start", self.start, solution[0]), ("end", self.end, solution[-1])
        return [
            f"the tour must {role} at {self.label(wanted)}, not at {self.label(found)}"
            for role, wanted, found in ends
            if self.open and wanted is not None and wanted != found
        ]

    def prepare(self, pool: Pool, seconds: float) -> Prepared:
        is_open = self.open and self.size > 1
        return prepare(self.distances, is_open, self.start, self.end, pool, seconds)

    def workspace(self, run: Run, pool: Pool, slots: int, prepared: Prepared) -> Workspace:
        return new_workspace(run, pool, slots, prepared)

    def population_limit(self, pool: Pool) -> int:
        fitting = _POPULATION_BYTES // (BYTES_PER_NODE * self.size)
        return min(pool.population, fitting, 2 * self.size)

    def traits(self) -> Mapping[str, float]:
        return measure_traits(self.distances)

    def read_solution(self, path: Path) -> SolutionFile:
        return tour_files.read_tour(self, path)

    def format_solution(self, solution: Solution, suffix: str) -> str:
        write = tour_files.format_csv if suffix.lower() == ".csv" else tour_files.format_tour
        return write(self, self.checked(solution))

    def why_no_picture(self) -> str | None:
        return f"{self.name} has no coordinates to draw" if self.distances.coords is None else None

    def draw(self, solution: Solution, axes: "Axes") -> None:
        points = self.distances.picture_points()
        if points is None:
            raise InputError(self.why_no_picture())
        scale = min(1.0, 20 / self.size**0.5)
        axes.plot(
            *points[self.stops(solution)].T, "o-", linewidth=1.2 * scale**0.5, markersize=3 * scale
        )
        axes.plot(*points[solution[0]], "s", color="C3")
        if self.names and self.size <= _MOST_LABELS:
            for name, (x, y) in zip(self.names, points, strict=True):
                axes.annotate(
                    name, (x, y), (3, 3), textcoords="offset points", size=7, parse_math=False
                )
        axes.set_aspect("equal", adjustable="datalim")
        axes.set_axis_off()
