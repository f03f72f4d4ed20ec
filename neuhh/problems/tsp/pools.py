"""The two TSP pools and their `static` tables."""

from neuhh.search.pool import Arm, Knob, Operator, Pool, Setting

STRONG = Pool(
    name="strong",
    operators=(
        Operator("descend", ("intensity", "length"), own_acceptance=True),
        Operator("kick", ("intensity", "length", "tolerance"), own_acceptance=True),
        Operator("ruin", ("intensity", "length", "tolerance"), own_acceptance=True),
        Operator(
            "crossover",
            ("intensity", "length", "tolerance", "memory"),
            uses_reference=True,
            own_acceptance=True,
        ),
    ),
    population=512,
    static={
        "population": Setting(1.13, 0.6, 0.28),
        "descend.weight": -0.1,
        "descend.intensity": 0.6,
        "descend.length": 0.5,
        # A kick burst takes far longer than a crossover, and matters once the tours agree.
        "kick.weight": Setting(-0.05, 0.1),
        "kick.intensity": 0.5,
        "kick.length": 0.2,
        # Only tiny instances have room for this; they end before the kicks begin.
        "ruin.weight": Setting(-0.075, -0.075, 0.05),
        "ruin.intensity": 0.5,
        "ruin.length": 0.2,
        "crossover.weight": 2.5,
        "crossover.intensity": Setting(-0.4, 0.6),
        "crossover.length": Setting(0.2, 0.55),
        "crossover.tolerance": 0.2,
        "crossover.memory": 0.5,
        "reference.other": 1.0,
    },
    arms=(
        Arm("crossover"),
        Arm("crossover", "intensity", 0.5),
        Arm("crossover", "length", 0.3),
        Arm("descend"),
        Arm("kick"),
        Arm("ruin"),
    ),
    knobs=(
        Knob(0.3, ("population",)),  # too many tours never converge, which costs far more
        Knob(0.7, ("crossover.length",)),
        Knob(0.2, ("descend.weight",)),
        Knob(0.2, ("ruin.weight",)),
    ),
    selector_table={"descend.length": 0.0, "kick.length": 0.0, "ruin.length": 0.0},
    selector_constants={
        "dmab": {"scale": 1.2, "threshold": 31.0, "forgetting": 0.029},
        "frrmab": {"scale": 0.69, "window": 150, "forgetting": 0.071},
        "dqn": {"epsilon": 0.3, "discount": 0.49, "learning_rate": 0.0047, "forgetting": 0.087},
    },
)

_HYFLEX_SETTING = 0.2
_PAPER_OPERATORS = (
    Operator("move", ("tolerance",)),
    Operator("swap", ("tolerance",)),
    Operator("shuffle", ("tolerance",)),
    Operator("shuffle_some", ("intensity", "tolerance")),
    Operator("reverse", ("intensity", "tolerance")),
    Operator("reinsert", ("intensity", "tolerance")),
    Operator("first_2opt", ("length",), own_acceptance=True),
    Operator("best_2opt", ("length",), own_acceptance=True),
    Operator("three_opt", ("length",), own_acceptance=True),
)
_PAPER_DIALS = {
    f"{operator.name}.{dial}": 1.0 if dial == "tolerance" else _HYFLEX_SETTING
    for operator in _PAPER_OPERATORS
    for dial in operator.dials
}

PAPER = Pool(
    name="paper",
    operators=_PAPER_OPERATORS,
    population=1,
    static={
        **{name: value for name, value in _PAPER_DIALS.items() if "tolerance" not in name},
        "reinsert.weight": 1.0,
        "reinsert.tolerance": Setting(0.5, 0.0),
        "first_2opt.weight": 1.0,
        "three_opt.weight": 0.5,
    },
    selector_table=_PAPER_DIALS,
    paper_protocol=True,
)

POOLS = {pool.name: pool for pool in (STRONG, PAPER)}
