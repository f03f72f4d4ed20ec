"""A QAP instance."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from neuhh.errors import InputError
from neuhh.problems.qap import paper, strong
from neuhh.problems.qap.matrices import Matrices, kernel_matrices, unevenness
from neuhh.problems.qap.pools import PAPER, STRONG
from neuhh.problems.qap.solutions import format_assignment, read_assignment
from neuhh.problems.qap.state import consensus, copy, distance, new_state
from neuhh.search.arrays import Numbers
from neuhh.search.pool import Pool
from neuhh.search.problem import Problem, Solution, SolutionFile, Workspace
from neuhh.search.run import NEVER, Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_SIZE = 5_000
MAX_ENTRY = 1e100  # products and sums of such entries stay finite
_TINY_SIZE = 10
_MOST_DOTS = 40_000
_TRAIT_SAMPLE, _GEOMETRY_ROWS = 128, 40


def _checked_matrix(values: ArrayLike, what: str) -> Numbers:
    """Return a private copy: int64 if every entry is a whole number that fits, else float64."""
    try:
        matrix = np.asarray(values)
        if matrix.ndim == 2 and len(matrix) > MAX_SIZE:
            raise InputError(f"{what}: size {len(matrix)} is past the limit of {MAX_SIZE}")
        if matrix.dtype.kind not in "biufO":
            raise TypeError
        reals = matrix.astype(np.float64)
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{what} must be a square matrix of real numbers") from None
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.size == 0:
        raise InputError(f"{what} must be a square matrix, not of shape {matrix.shape}")
    usable = np.abs(reals) <= MAX_ENTRY
    if not usable.all():
        row, column = np.argwhere(~usable)[0]
        raise InputError(
            f"{what}: row {row + 1}, column {column + 1} is {reals[row, column]}; "
            f"entries must be finite and within ±{MAX_ENTRY:g}"
        )
    whole = np.abs(reals).max() < 2**63 and np.array_equal(reals, np.trunc(reals))
    return np.array(matrix if whole else reals, np.int64 if whole else np.float64, order="C")


def _checked_names(names: Sequence[str] | None, size: int, what: str) -> list[str] | None:
    if names is None:
        return None
    checked = [str(name) for name in names]
    if len(checked) != size or len(set(checked)) != size:
        raise InputError(f"{what} must be {size} different names")
    return checked


class QAP(Problem):
    """Find the permutation p with the least sum of `flows[i][j] * distances[p[i]][p[j]]`.

    Facility i goes to location p[i]. The matrices may be asymmetric, negative or real, and their
    diagonals count.
    """

    kind = "qap"
    solution_suffixes = (".sln", ".csv")

    def __init__(
        self,
        flows: ArrayLike,
        distances: ArrayLike,
        *,
        name: str = "qap",
        facilities: Sequence[str] | None = None,
        locations: Sequence[str] | None = None,
    ) -> None:
        self.flows = _checked_matrix(flows, "flows")
        self.distances = _checked_matrix(distances, "distances")
        if self.flows.shape != self.distances.shape:
            raise InputError(
                f"flows are for {len(self.flows)} facilities, "
                f"but distances for {len(self.distances)} locations"
            )
        self.flows.flags.writeable = self.distances.flags.writeable = False
        self.name = name
        self.facilities = _checked_names(facilities, self.size, "facilities")
        self.locations = _checked_names(locations, self.size, "locations")
        self.names = self.facilities or self.locations

    @property
    def size(self) -> int:
        return len(self.flows)

    @property
    def pools(self) -> Mapping[str, Pool]:
        return {"strong": STRONG, "paper": PAPER}

    @property
    def typical_ticks(self) -> float:
        return 2e9 * (self.size / 100) ** 3

    def cut(self, size: int) -> "QAP":
        """Return the instance made of the top-left blocks of both matrices."""
        if not 1 <= size <= self.size:
            raise InputError(f"{self.name} has size {self.size}, and cannot be cut to {size}")
        return QAP(
            self.flows[:size, :size],
            self.distances[:size, :size],
            name=self.name,
            facilities=self.facilities and self.facilities[:size],
            locations=self.locations and self.locations[:size],
        )

    def checked(self, solution: Any) -> Solution:
        try:
            sites = list(solution)
            if sorted(sites) == list(range(self.size)):
                return [int(site) for site in sites]
        except (TypeError, ValueError):
            pass
        raise InputError(f"a solution of {self.name} lists each of 0 to {self.size - 1} once")

    def cost(self, solution: Any) -> float:
        sites = self.checked(solution)
        flows, spans = self.flows, self.distances[np.ix_(sites, sites)]
        if flows.dtype.kind == "f" or spans.dtype.kind == "f":
            return math.fsum((flows * spans).sum(axis=1))
        if np.abs(flows).sum(dtype=np.float64) * np.abs(spans).max() >= 2**62:
            flows, spans = flows.astype(object), spans.astype(object)
        return int((flows * spans).sum())

    def traits(self) -> Mapping[str, float]:
        step = -(-self.size // _TRAIT_SAMPLE)
        matrices = self.flows[::step, ::step], self.distances[::step, ::step]
        spans, flows = sorted(matrices, key=unevenness)
        return {
            "uneven_flows": 2 * unevenness(flows) - 1,
            "sparse_flows": float(np.mean(flows == 0)),
            "geometric": 2 * _geometry(spans) - 1,
        }

    def prepare(self, pool: Pool, seconds: float) -> Matrices:
        # Adjacent swaps and insertions depend on which matrix is first.
        return kernel_matrices(self.flows, self.distances, may_exchange=pool.name == "strong")

    def workspace(self, run: Run, pool: Pool, slots: int, prepared: Matrices) -> Workspace:
        state = new_state(run, prepared, slots)

        def oriented(sites: Any) -> Numbers:
            return np.argsort(sites) if prepared.exchanged else np.asarray(sites)

        def store(slot: int, solution: Solution) -> float:
            state.sites[slot], state.costs[slot] = oriented(solution), self.cost(solution)
            return float(state.costs[slot])

        kernels = strong if pool.name == "strong" else paper
        tiny = self.size <= _TINY_SIZE
        return Workspace(
            state=state,
            build=kernels.build,
            apply=kernels.apply,
            copy=copy,
            distance=distance,
            consensus=consensus,
            store=store,
            fetch=lambda slot: oriented(state.sites[slot]).tolist(),
            setup_ticks=30 * self.size**2,
            patience=10**6 + 2000 * math.factorial(self.size) if tiny else NEVER,
        )

    def read_solution(self, path: Path) -> SolutionFile:
        return read_assignment(self, path)

    def format_solution(self, solution: Solution, suffix: str) -> str:
        return format_assignment(self, solution, suffix)

    def why_no_picture(self) -> None:
        return None

    def draw(self, solution: Solution, axes: "Axes") -> None:
        """Plot each pair's flow against its distance: a good layout keeps heavy flows near."""
        pairs = ~np.eye(self.size, dtype=bool)
        spans = self.distances[np.ix_(solution, solution)]
        x, y = spans[pairs], self.flows[pairs]
        if len(x) > _MOST_DOTS:  # they would take seconds to draw, and merge into one blot
            axes.hexbin(x, y, gridsize=60, bins="log", cmap="Blues", mincnt=1, vmin=0.1)
        else:
            axes.plot(x, y, ".", alpha=0.25, markersize=4, rasterized=True)
        axes.set(xlabel="Distance (second matrix)", ylabel="Flow (first matrix)")


def _geometry(spans: Numbers) -> float:
    """Return how alike rows are: near 0 for random numbers, near 1 for points in a plane."""
    centred = spans - spans.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    rows = np.divide(centred, lengths, out=np.zeros_like(centred), where=lengths > 0)
    some = rows[:: -(-len(rows) // _GEOMETRY_ROWS)]
    pairs = np.abs(np.einsum("ik,jk->ij", some, some))[np.triu_indices(len(some), 1)]
    likeness = float(pairs.sum()) / max(len(pairs), 1)
    by_chance = 0.8 / math.sqrt(len(rows))
    return min(max(2.5 * (likeness - by_chance), 0.0), 1.0)
