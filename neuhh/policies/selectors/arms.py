"""What all selectors share: the action that an arm stands for, and the reward that it earns."""

import numpy as np

from neuhh.policies.decoder import (
    Decoder,
    needs_operator,
    new_decoder,
    set_action,
    setting_positions,
)
from neuhh.search.arrays import Integers, Reals
from neuhh.search.compiling import kernel
from neuhh.search.policy import Situation
from neuhh.search.pool import Arm, Pool
from neuhh.search.run import Run, spend
from neuhh.search.structs import Struct

_REWARD_TICKS = 15


class Arms(Struct):
    """A pool's arms during one run. A selector needs only `run`, `count` and `pulled`."""

    run: Run
    count: int
    pulled: int = 0  # the last arm
    decoder: Decoder
    operator: Integers  # by arm, as are the next two
    position: Integers  # of the dial that the arm shifts
    offset: Reals
    best_before: float = 0.0
    bar: Reals  # by member: the cost to beat for a reward
    forgetting: float
    rates: Reals  # a ring of the latest gains per tick
    rewarded: int = 0


def pool_arms(pool: Pool) -> tuple[Arm, ...]:
    """Return the choices that a pool offers to selectors."""
    return pool.arms or tuple(Arm(operator.name) for operator in pool.operators)


def new_arms(situation: Situation, horizon: int, forgetting: float) -> Arms:
    """Return the arms for one run. See `reward` for the two constants."""
    pool, population = situation.pool, situation.population
    arms, positions = pool_arms(pool), setting_positions(pool)
    operators = [operator.name for operator in pool.operators]
    return Arms(
        run=population.run,
        count=len(arms),
        decoder=new_decoder(situation, {**pool.static, **pool.selector_table}),
        operator=np.array([operators.index(arm.operator) for arm in arms]),
        position=np.array([positions[f"{arm.operator}.{arm.dial}"] for arm in arms]),
        offset=np.array([arm.offset for arm in arms], np.float64),
        bar=np.full(population.capacity, np.inf),
        forgetting=forgetting,
        rates=np.zeros(horizon),
    )


@kernel
def needs_arm(arms: Arms, slot: int) -> bool:
    """Return True if the selector must `pull` an arm; if not, the slot rests or is built."""
    return needs_operator(arms.decoder, slot)


@kernel
def pull(arms: Arms, slot: int, arm: int) -> None:
    """Make the arm the run's action, with every other setting from the pool's table."""
    if not 0 <= arm < arms.count:
        raise IndexError("the selector pulled an arm that the pool does not have")
    arms.pulled, arms.best_before = arm, arms.run.best_cost
    arms.decoder.offset[arms.position[arm]] = arms.offset[arm]
    set_action(arms.decoder, slot, arms.operator[arm])
    arms.decoder.offset[arms.position[arm]] = 0.0


@kernel
def _gain(arms: Arms, slot: int) -> float:
    """Return how far the action got below the member's bar, and move the bar.

    The bar is the member's best cost of late. Measured from the cost just before, an operator
    that anneals or kicks would be paid for mending what it had spoiled.
    """
    population = arms.decoder.population
    bar, reached = min(arms.bar[slot], population.cost_before), population.cost_after
    if arms.run.best_cost < arms.best_before:  # a burst may pass a record and not end on it
        reached = arms.run.best_cost
    lowest = min(bar, reached)
    arms.bar[slot] = lowest + arms.forgetting * (population.cost[slot] - lowest)
    return bar - lowest


@kernel
def improvement_rate(arms: Arms) -> float:
    """Return the last action's gain over the larger of its two costs; negative for a worsening."""
    before, after = arms.decoder.population.cost_before, arms.decoder.population.cost_after
    return (before - after) / max(abs(before), abs(after)) if after != before else 0.0


@kernel
def reward(arms: Arms, slot: int) -> float:
    """Return what the last pull earned, 0 or more. Call it once after each action.

    Under the papers' protocol this is the relative improvement. Otherwise it is the gain per tick
    over the mean of the last `horizon` such rates: about 1 on average, on any instance and at any
    stage of the run, and at most `horizon`.
    """
    population = arms.decoder.population
    spend(arms.run, _REWARD_TICKS)
    if population.paper_protocol:
        return max(improvement_rate(arms), 0.0)
    rate = _gain(arms, slot) / population.action_ticks
    arms.rates[arms.rewarded % len(arms.rates)] = rate
    arms.rewarded += 1
    if rate == 0:
        return 0.0
    total, known = 0.0, min(arms.rewarded, len(arms.rates))
    for index in range(known):
        total += arms.rates[index]
    spend(arms.run, known)
    return rate * known / total
