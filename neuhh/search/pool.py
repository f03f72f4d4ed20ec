"""A pool: a problem's operators, and the table of settings that the `static` policy plays."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

DIALS = ("intensity", "length", "tolerance", "memory")
REFERENCES = ("other", "best", "better", "own_best", "consensus", "order_consensus")


class Setting(NamedTuple):
    """A value that moves in a straight line from `start` to `end` as the budget is spent.

    `per_room` is added for each unit of room: log10 of the budget over the instance's
    `typical_ticks`, held within [-2, 2].
    """

    start: float
    end: float
    per_room: float = 0.0


Table = Mapping[str, float | Setting]
"""Settings by name; a plain number is constant, and a missing one is 0.

- `population`: `Pool.population` raised to this power is how many of the best solutions work.
  The others rest.
- `pace`: above 1, the other settings move this many times faster, and go on past their `end`. A
  pool has it only if its `static` sets it.
- `<operator>.weight`: the operator is drawn in proportion to this; below 0 counts as 0.
- `<operator>.<dial>`: the dial's value, held within [0, 1].
- `reference.<name>`: drawn in proportion to its size; a negative one is moved away from.
"""


@dataclass(frozen=True)
class Operator:
    """One entry of a pool. Its index in the pool is `Action.operator`."""

    name: str
    dials: tuple[str, ...] = ()  # those that change what it does, `tolerance` included
    uses_reference: bool = False
    # True if it anneals or never worsens: the loop then keeps its result and saves no copy.
    own_acceptance: bool = False


class Arm(NamedTuple):
    """One choice of an online selector: an operator, and an offset to one dial's setting."""

    operator: str
    dial: str = "intensity"
    offset: float = 0.0


class Knob(NamedTuple):
    """Settings that training moves as one, and its step there as a multiple of the usual one.

    A step too long for a sensitive setting spoils every mutant, and so misleads the selection.
    """

    step: float
    settings: tuple[str, ...]


@dataclass(frozen=True)
class Pool:
    """The operators of a problem, and how each kind of policy uses them by default."""

    name: str
    operators: tuple[Operator, ...]
    population: int  # the most solutions that a policy may work on
    static: Table
    arms: tuple[Arm, ...] = ()  # by default, each operator as `static` sets it
    selector_table: Table = field(default_factory=dict)  # replaces entries of `static`
    selector_constants: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    knobs: tuple[Knob, ...] = ()  # any other setting is trained alone, with the usual step
    # The papers' protocol: tolerance is the chance to keep any worse result, however bad, and
    # selectors use the paper's reward and constants.
    paper_protocol: bool = False

    def setting_names(self) -> list[str]:
        """Return the name of every setting that has an effect in this pool."""
        names = ["population"] if self.population > 1 else []
        names += ["pace"] if "pace" in self.static else []
        for operator in self.operators:
            names += [f"{operator.name}.{part}" for part in ("weight", *operator.dials)]
        if any(operator.uses_reference for operator in self.operators):
            names += [f"reference.{name}" for name in REFERENCES]
        return names

    def __post_init__(self) -> None:
        trained = [name for knob in self.knobs for name in knob.settings]
        if unused := {*self.static, *self.selector_table, *trained} - {*self.setting_names()}:
            raise ValueError(f"pool {self.name}: no such settings: {sorted(unused)}")
