"""Which inputs and outputs a training may wire, and how a genome's links reach the settings."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from neuhh.errors import unknown_name
from neuhh.policies.controller.controller import TRAIT, Controller
from neuhh.policies.controller.encoder import STATE_INPUTS
from neuhh.policies.controller.network import GAIN, HIDDEN, Link
from neuhh.search.engine import room
from neuhh.search.pool import Pool
from neuhh.search.problem import Problem

Ranges = dict[str, tuple[float, float]]

# An input that hardly varies in training could only copy `one`.
_LEAST_SPREAD = 0.35
# Mutation moves an output in use by about this weight, shared among the main inputs thus.
_STEP = 0.055
_SHARES = {"one": 1.0, "time": 0.4}
_TRAIT_SHARE = 0.7
_STATE_ODDS = 0.1  # for each such input, against those shares


@dataclass(frozen=True)
class Wiring:
    """The nodes that a genome may link, and how its mutations reach them."""

    input_odds: dict[str, float]  # of being the source of a new link
    input_steps: dict[str, float]  # how far their links to the outputs in use are always shaken
    outputs: list[str]
    # An output is in use once the setting named here can be positive; with None, never.
    switch: dict[str, str | None]
    table_peaks: dict[str, float]  # the most that the table gives each such setting
    # The pool's knobs. In a genome, a knob's first setting stands for all of them.
    knobs: list[tuple[float, list[str]]] = field(default_factory=list)

    @property
    def inputs(self) -> list[str]:
        return list(self.input_odds)

    def name(self, key: int) -> str:
        """neat-python numbers inputs -1, -2, ..., then outputs from 0, then hidden nodes."""
        if key < 0:
            return self.inputs[-key - 1]
        return self.outputs[key] if key < len(self.outputs) else f"{HIDDEN}{key}"

    def outputs_in_use(self, links: Sequence[Link]) -> list[int]:
        """Return the keys of the outputs that can change what a genome's controller does."""
        reach = defaultdict(float, self.table_peaks)
        for source, target, weight in self.to_controller(links):
            reach[target] += GAIN * (weight if source == "one" else abs(weight))
        idle = {name for name, switch in self.switch.items() if not switch or reach[switch] <= 0}
        return [key for key, name in enumerate(self.outputs) if name not in idle]

    def to_controller(self, links: Sequence[Link]) -> list[Link]:
        """Return a genome's links with each knob's scaled, and copied to all of its settings."""
        return _redirect(
            links, {names[0]: dict.fromkeys(names, step) for step, names in self.knobs}
        )

    def to_genome(self, links: Sequence[Link]) -> list[Link]:
        """Undo `to_controller`, for the links of any controller."""
        return _redirect(
            links,
            {
                first: {first: 1 / step} | dict.fromkeys(rest, -1)
                for step, (first, *rest) in self.knobs
            },
        )


def _redirect(links: Sequence[Link], factors: dict[str, dict[str, float]]) -> list[Link]:
    weights: dict[tuple[str, str], float] = defaultdict(float)
    for source, target, weight in links:
        for name, factor in factors.get(target, {target: 1.0}).items():
            weights[source, name] += weight * factor
    return [Link(*ends, weight) for ends, weight in weights.items() if weight]


def input_ranges(problems: Sequence[Problem], seconds: Sequence[float], known: Ranges) -> Ranges:
    """Return what `room` and each trait span over these runs and the `known` ranges."""
    seen = {name: list(span) for name, span in known.items()}
    for problem in problems:
        seen.setdefault("room", []).extend(room(problem, each) / 2 for each in seconds)
        for name, value in problem.traits().items():
            seen.setdefault(TRAIT + name, []).append(float(value))
    return {name: (min(values), max(values)) for name, values in seen.items()}


def _main_inputs(ranges: Ranges) -> dict[str, float]:
    shares = dict(_SHARES)
    for name, (low, high) in ranges.items():
        spread = min(high - low, 1)
        shares[name] = _TRAIT_SHARE * spread**2 if spread > _LEAST_SPREAD else 0.0
    return shares


def plan_wiring(start: Controller, pool: Pool, ranges: Ranges, allowed: str | None) -> Wiring:
    """Return the wiring for a training; `allowed` lists the only inputs that new links may use."""
    shares = _main_inputs(ranges)
    odds = dict.fromkeys(STATE_INPUTS, _STATE_ODDS) | shares
    if allowed is not None:
        names = [name.strip() for name in allowed.split(",")]
        for name in names:
            if name not in odds:
                raise unknown_name("input", name, odds)
        odds = {name: float(name in names) for name in odds}
        shares = {name: shares.get(name) or _STATE_ODDS for name in names}
    total = sum(shares.values())

    outputs = pool.setting_names()
    switch: dict[str, str | None] = {
        f"{operator.name}.{part}": f"{operator.name}.weight"
        for operator in pool.operators
        for part in ("weight", *operator.dials)
    }
    # A reference counts by its size, so any stray link would bring it in: none is ever shaken.
    switch |= {name: None for name in outputs if name.startswith("reference.")}
    peaks = {
        name: max(start.table.get(name, (0.0, 0.0))[:2])
        for name in outputs
        if name in switch and switch[name] in (name, None)
    }
    switch |= {name: None for knob in pool.knobs for name in knob.settings[1:]}
    return Wiring(
        input_odds=dict.fromkeys(start.inputs, 0.0) | odds,
        input_steps={name: _STEP * math.sqrt(share / total) for name, share in shares.items()},
        outputs=outputs,
        switch=switch,
        table_peaks=peaks,
        knobs=[(knob.step, list(knob.settings)) for knob in pool.knobs],
    )
