"""The VRP pools: their operators, in the kernels' order, and the tables that `static` plays."""

from neuhh.search.pool import Arm, Knob, Operator, Pool, Setting, Table

_ALL_DIALS = ("intensity", "length", "tolerance", "memory")
_RUINS = ("strings", "splice", "cluster")
_ANNEALERS = (*_RUINS, "local")
_STRONG_OPERATORS = (
    *(Operator(name, _ALL_DIALS, own_acceptance=True) for name in _ANNEALERS),
    Operator("eliminate", _ALL_DIALS[:3], own_acceptance=True),
    Operator("exchange", _ALL_DIALS[:3], uses_reference=True),
    Operator("region", _ALL_DIALS, own_acceptance=True),
)
# Elastic, priced, then hard. A run with little room could not squeeze the excess out again.
_STRICTNESS = Setting(0.0, 1.7, -0.25)

_ARMS = (
    *(Arm(name, offset=offset) for name in ("strings", "splice") for offset in (-0.2, 0, 0.2)),
    Arm("cluster"),
    Arm("local"),
    Arm("eliminate"),
    *(Arm("region", offset=offset) for offset in (-0.2, 0, 0.2)),
)


def _each(operators: tuple[str, ...], part: str) -> tuple[str, ...]:
    return tuple(f"{name}.{part}" for name in operators)


_KNOBS = (
    # The annealing operators take turns on one solution, so the hottest sets the heat of all.
    Knob(0.3, _each(_ANNEALERS, "tolerance")),
    Knob(0.8, _each(_ANNEALERS, "memory")),
    Knob(0.4, _each(_ANNEALERS, "length")),
    Knob(0.7, _each(_RUINS, "intensity")),
    Knob(1.5, ("splice.weight",)),
    Knob(1.0, ("local.weight",)),
    Knob(1.0, ("local.intensity",)),
    Knob(2.0, ("pace",)),
    Knob(1.0, ("region.intensity",)),
    Knob(1.0, ("region.length",)),
    Knob(0.3, ("region.tolerance",)),
    Knob(0.8, ("region.memory",)),
    Knob(0.3, ("population",)),
    # Elimination is idle on most instances, where selection cannot keep it from drifting.
    *(Knob(0.2, (f"eliminate.{part}",)) for part in ("weight", *_ALL_DIALS[:3])),
)


def _strong(
    cooling: Setting, size: float | Setting, own: Table, selectors: dict[str, dict[str, float]]
) -> Pool:
    """Return the pool whose `static` anneals once, eliminating routes, and then anneals regions."""
    table: dict[str, float | Setting] = {
        "population": -0.2,  # well below the point at which a stray link would add a solution
        "strings.weight": 1.0,
        "local.intensity": 0.4,
        "eliminate.weight": Setting(1.0, -1.0),
        "eliminate.intensity": 0.5,
        "eliminate.length": 0.5,
        "eliminate.tolerance": Setting(1.0, 0.0),
        "exchange.intensity": 0.4,
        "exchange.length": 0.5,
        "reference.other": 1.0,
        "region.weight": Setting(-3.0, 3.0),
        "region.memory": 0.05,
    }
    table |= {f"{name}.intensity": size for name in _RUINS}
    for name in _ANNEALERS:
        table |= {
            f"{name}.tolerance": cooling,
            f"{name}.memory": _STRICTNESS,
            f"{name}.length": 0.5,
        }
    table |= dict.fromkeys(("cluster.weight", "exchange.weight"), -0.15)
    return Pool(
        "strong",
        _STRONG_OPERATORS,
        population=8,
        static={**table, **own},
        arms=_ARMS,
        knobs=_KNOBS,
        selector_constants=selectors,
    )


_WITHOUT_WINDOWS = _strong(
    cooling=Setting(0.7, 0.37, 0.03),
    size=0.52,
    own={
        "pace": Setting(2.9, 2.9, 1.6),
        "splice.weight": 0.35,
        "local.weight": 0.3,
        "region.intensity": Setting(0.55, 0.55, 0.05),
        "region.length": Setting(0.46, 0.46, 0.03),
        "region.tolerance": 0.71,
    },
    selectors={
        "dmab": {"scale": 3.4, "threshold": 21.0, "forgetting": 1.0},
        "frrmab": {"scale": 23.0, "window": 46, "forgetting": 0.0045},
        "dqn": {"epsilon": 0.64, "discount": 0.59, "learning_rate": 0.01, "forgetting": 0.97},
    },
)
_WITH_WINDOWS = _strong(
    cooling=Setting(0.83, 0.43, 0.01),
    size=Setting(0.75, 0.57, -0.05),
    own={
        "pace": Setting(1.4, 1.4, 1.2),
        "splice.weight": Setting(0.75, 0.75, 0.25),
        "local.weight": 0.4,
        "region.intensity": 0.56,
        "region.length": Setting(0.5, 0.5, 0.1),
        "region.tolerance": 0.71,
    },
    selectors={
        "dmab": {"scale": 60.0, "threshold": 38.0, "forgetting": 0.7},
        "frrmab": {"scale": 7.1, "window": 360, "forgetting": 0.36},
        "dqn": {"epsilon": 0.58, "discount": 0.74, "learning_rate": 0.011, "forgetting": 0.076},
    },
)

_PAPER_DIALS = {
    "swap": "intensity",
    "or_opt": "intensity",
    "radial_ruin": "intensity",
    "time_ruin": "intensity",
    "shift": "length",
    "shift_mutate": "intensity",
    "two_opt_star": "length",
    "geni": "length",
}
_PAPER_OPERATORS = tuple(
    Operator(name, (dial,), own_acceptance=True)
    if dial == "length"
    else Operator(name, (dial, "tolerance"))
    for name, dial in _PAPER_DIALS.items()
)
_PAPER = Pool(
    "paper",
    _PAPER_OPERATORS,
    population=1,
    static={f"{name}.weight": 1.0 for name in _PAPER_DIALS}
    | {f"{name}.{dial}": 0.2 for name, dial in _PAPER_DIALS.items()},
    selector_table={
        f"{each.name}.tolerance": 1.0 for each in _PAPER_OPERATORS if not each.own_acceptance
    },
    paper_protocol=True,
)

CVRP_POOLS = {"strong": _WITHOUT_WINDOWS, "paper": _PAPER}
VRPTW_POOLS = {"strong": _WITH_WINDOWS, "paper": _PAPER}
