"""Turns a table of settings, plus a policy's offsets to it, into an action."""

from collections.abc import Iterable

import numpy as np

from neuhh.search.arrays import Flags, Reals
from neuhh.search.compiling import kernel
from neuhh.search.policy import Situation
from neuhh.search.pool import DIALS, REFERENCES, Pool, Setting, Table
from neuhh.search.population import Population, reference_slot
from neuhh.search.randomness import uniform
from neuhh.search.run import REST, spend
from neuhh.search.structs import Struct

# Settings lie in one vector: the population, the pace, the references, then five for each operator.
_POPULATION, _PACE, _FIRST_REFERENCE = range(3)
_REFERENCE_COUNT = len(REFERENCES)
_FIRST_OPERATOR = _FIRST_REFERENCE + _REFERENCE_COUNT
_PER_OPERATOR = 1 + len(DIALS)
_DECODE_TICKS = 40


class Decoder(Struct):
    population: Population
    start: Reals
    slope: Reals
    offset: Reals  # the policy writes these
    uses_reference: Flags
    share_needed: Reals  # by rank: the `population` setting from which that rank works


def setting_positions(pool: Pool) -> dict[str, int]:
    """Return where each named setting lies in a decoder's vectors."""
    names = ["population", "pace", *(f"reference.{name}" for name in REFERENCES)]
    for operator in pool.operators:
        names += [f"{operator.name}.{part}" for part in ("weight", *DIALS)]
    return {name: position for position, name in enumerate(names)}


def as_setting(value: float | Iterable[float]) -> Setting:
    """Return a table's entry in full: a plain number stands for a constant."""
    return Setting(*value) if isinstance(value, Iterable) else Setting(value, value)


def new_decoder(situation: Situation, table: Table, adjusted: Iterable[str] = ()) -> Decoder:
    """Return a decoder of `table` for one run; `adjusted` names the settings that get offsets."""
    pool, population = situation.pool, situation.population
    positions = setting_positions(pool)
    start, slope = np.zeros((2, len(positions)))
    for name, value in table.items():
        setting = as_setting(value)
        start[positions[name]] = setting.start + setting.per_room * situation.room
        slope[positions[name]] = setting.end - setting.start
    own_best = positions["reference.own_best"]
    if start[own_best] or slope[own_best] or "reference.own_best" in adjusted:
        population.keeps_own_best = True
    needed = np.log(np.arange(population.capacity) + 0.5) / np.log(max(pool.population, 2))
    needed[0] = -np.inf  # the best solution never rests
    return Decoder(
        population=population,
        start=start,
        slope=slope,
        offset=np.zeros(len(positions)),
        uses_reference=np.array([operator.uses_reference for operator in pool.operators]),
        share_needed=needed,
    )


@kernel(forceinline=True)
def _value_at(decoder: Decoder, position: int, moment: float) -> float:
    return decoder.start[position] + decoder.slope[position] * moment + decoder.offset[position]


@kernel
def _setting(decoder: Decoder, position: int) -> float:
    progress = decoder.population.run.progress
    return _value_at(decoder, position, progress * max(_value_at(decoder, _PACE, progress), 1.0))


@kernel
def _dial(decoder: Decoder, position: int) -> float:
    return min(max(_setting(decoder, position), 0.0), 1.0)


@kernel
def _draw(decoder: Decoder, first: int, step: int, count: int, by_size: bool) -> int:
    """Draw one of `count` settings in proportion to its value; the largest if none is positive."""
    total, largest = 0.0, 0
    for index in range(count):
        value = _setting(decoder, first + index * step)
        total += abs(value) if by_size else max(value, 0.0)
        if value > _setting(decoder, first + largest * step):
            largest = index
    left = uniform(decoder.population.run) * total
    for index in range(count):
        value = _setting(decoder, first + index * step)
        left -= abs(value) if by_size else max(value, 0.0)
        if left < 0:
            return index
    return largest


@kernel
def needs_operator(decoder: Decoder, slot: int) -> bool:
    """Return True if the slot is to be worked on; if not, the action is to rest or to build it."""
    population = decoder.population
    works = _setting(decoder, _POPULATION) >= decoder.share_needed[population.rank[slot]]
    population.run.action.operator = 0 if works else REST
    return works and slot < population.size


@kernel
def set_action(decoder: Decoder, slot: int, operator: int) -> None:
    """Fill the run's action with an operator, its dials and, if it needs one, a reference."""
    action = decoder.population.run.action
    first = _FIRST_OPERATOR + operator * _PER_OPERATOR
    action.operator = operator
    action.intensity = _dial(decoder, first + 1)
    action.length = _dial(decoder, first + 2)
    action.tolerance = _dial(decoder, first + 3)
    action.memory = _dial(decoder, first + 4)
    if decoder.uses_reference[operator]:
        reference = _draw(decoder, _FIRST_REFERENCE, 1, _REFERENCE_COUNT, True)
        action.reference = reference_slot(decoder.population, slot, reference)
        action.away = _setting(decoder, _FIRST_REFERENCE + reference) < 0
    spend(decoder.population.run, _DECODE_TICKS)


@kernel
def decode(decoder: Decoder, slot: int) -> None:
    """Choose the whole action for a slot, drawing the operator by the weights."""
    if needs_operator(decoder, slot):
        count = len(decoder.uses_reference)
        set_action(decoder, slot, _draw(decoder, _FIRST_OPERATOR, _PER_OPERATOR, count, False))
