"""What a problem provides, so that every policy and command works on it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from neuhh.errors import InputError, unknown_name
from neuhh.search.pool import Pool
from neuhh.search.run import NEVER, Run
from neuhh.search.structs import Struct

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Solution = list[Any]
"""Plain lists of plain integers that count nodes from 0 in file order."""


@dataclass(frozen=True, kw_only=True)
class Workspace:
    """One run's solutions, stored in numbered slots, and the kernels that work on them.

    Each kernel takes `state` first, and charges its work with `spend`. Costs are floats, in
    whatever unit the kernels use; an infeasible solution costs more than any feasible one.
    """

    state: Struct
    # build(state, slot) -> cost: make a new solution. It must be whole even if the run stops.
    build: Callable[..., float]
    # apply(state, slot) -> cost: do `run.action` to the solution in the slot.
    apply: Callable[..., float]
    # copy(state, source, target) -> None
    copy: Callable[..., None]
    # distance(state, first, second) -> from 0 (the same) to 1 (nothing shared)
    distance: Callable[..., float]
    # Python: put a checked solution into a slot and return its cost; read a slot's solution.
    store: Callable[[int, Solution], float]
    fetch: Callable[[int], Solution]
    # consensus(state, size, by_order, target) -> None: store the centre of slots 0 to size - 1.
    # Without it the loop takes the most central of the best few solutions.
    consensus: Callable[..., None] | None = None
    cost_scale: float = 1.0  # the kernels' cost of a solution over the user's
    setup_ticks: int = 0  # what preprocessing is charged on an effort budget
    patience: int = NEVER  # ticks without a new best that exhaust a tiny instance


class SolutionFile(NamedTuple):
    """A solution read from a file, the cost that the file states, and how it was understood."""

    solution: Solution
    stated_cost: float | None = None
    notes: tuple[str, ...] = ()


class Problem(ABC):
    """An instance to minimise. It must pickle, and stays unchanged while it is being solved."""

    kind: ClassVar[str]  # a controller fits the problems of one kind
    default_seconds: ClassVar[float] = 2.0
    solution_suffixes: ClassVar[tuple[str, ...]] = ()  # the first is the default

    name: str = "instance"
    best_known: float | None = None  # for reports only: no kernel may see it
    rounding: str | None = None
    names: Sequence[str] | None = None  # of the nodes, if the input gave any

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of facilities, cities or stops."""

    @property
    @abstractmethod
    def pools(self) -> Mapping[str, Pool]:
        """The pools by name; `strong` is the default."""

    @property
    @abstractmethod
    def typical_ticks(self) -> float:
        """The work of an ordinary run on an instance of this size: the unit of room."""

    @abstractmethod
    def checked(self, solution: Any) -> Solution:
        """Return the solution as plain lists, or raise `InputError` if it is malformed."""

    @abstractmethod
    def cost(self, solution: Any) -> float:
        """Return the cost from the user's own numbers, without kernels; an int if they are."""

    @abstractmethod
    def workspace(self, run: Run, pool: Pool, slots: int, prepared: Any) -> Workspace:
        """Return a new workspace with room for `slots` solutions."""

    def prepare(self, pool: Pool, seconds: float) -> Any:
        """Return read-only preprocessing for a run of about this length.

        Timed runs each pay for their own; runs on an effort budget share one.
        """
        return None

    def population_limit(self, pool: Pool) -> int:
        """Return how many solutions fit in memory; a large instance may lower it."""
        return pool.population

    def traits(self) -> Mapping[str, float]:
        """Return a few cheap features in [-1, 1], free of scale, as inputs for a controller."""
        return {}

    def violations(self, solution: Any) -> list[str]:
        """Return a sentence for each constraint that the solution breaks."""
        return []

    @property
    def default_controller(self) -> str:
        """The name of the shipped controller that solves this instance by default."""
        return self.kind

    @property
    def suits_default_controller(self) -> bool:
        """False where that controller is known to lose to `static`, which then is the default."""
        return True

    def read_solution(self, path: Path) -> SolutionFile:
        """Read a solution file in any of `solution_suffixes`."""
        raise InputError(f"{self.kind} has no solution file format")

    def format_solution(self, solution: Solution, suffix: str) -> str:
        """Return the text of a solution file with one of `solution_suffixes`."""
        raise InputError(f"{self.kind} has no solution file format")

    def why_no_picture(self) -> str | None:
        """Return why `draw` cannot work on this instance, or None if it can."""
        return f"{self.kind} solutions have no picture"

    def draw(self, solution: Solution, axes: "Axes") -> None:
        """Draw a solution."""
        raise InputError(self.why_no_picture())

    def pool(self, name: str) -> Pool:
        """Return the pool of that name."""
        if name not in self.pools:
            raise unknown_name("pool", name, self.pools)
        return self.pools[name]

    def gap(self, cost: float) -> float | None:
        """Return the per cent above the best-known cost, where that is known and not 0."""
        return 100 * (cost - self.best_known) / abs(self.best_known) if self.best_known else None

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.name}, size {self.size}>"
