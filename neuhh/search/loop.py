"""The search loop. It knows no problem and no policy, and is compiled once for all of them."""

import numpy as np

from neuhh.search.arrays import Reals
from neuhh.search.callbacks import Callback, evaluate, invoke
from neuhh.search.compiling import kernel
from neuhh.search.pool import DIALS
from neuhh.search.population import Population, set_cost
from neuhh.search.randomness import uniform
from neuhh.search.run import REST, spend
from neuhh.search.structs import Struct

PHASES = 20
# What is added up for each phase of the run and each operator. Dials, ranks and the population's
# size are weighted by ticks, so that their means say where the effort went.
USAGE_COLUMNS = ("calls", "improvements", "ticks", *DIALS, "rank", "population")

_ACTION_TICKS = 60
_VISIT_TICKS = 10
_WORSENING_MEMORY = 0.05


class Loop(Struct):
    population: Population
    choose: Callback
    learn: Callback
    usage: Reals  # by phase, operator and column
    usual_worsening: Reals  # by operator


def new_loop(population: Population, choose: Callback, learn: Callback) -> Loop:
    """Return a loop that joins a population and a policy's two kernels."""
    operators = len(population.own_acceptance)
    return Loop(
        population=population,
        choose=choose,
        learn=learn,
        usage=np.zeros((PHASES, operators, len(USAGE_COLUMNS))),
        usual_worsening=np.zeros(operators),
    )


@kernel
def _keeps_worse(loop: Loop, worsening: float) -> bool:
    """Keep a result as bad as the operator's usual one with probability `tolerance`."""
    run = loop.population.run
    chance = run.action.tolerance
    if not loop.population.paper_protocol:
        usual = loop.usual_worsening[run.action.operator] or worsening
        loop.usual_worsening[run.action.operator] = usual + _WORSENING_MEMORY * (worsening - usual)
        chance **= worsening / usual
    return uniform(run) < chance


@kernel
def _record_usage(loop: Loop, phase: int, rank: int) -> None:
    population, action = loop.population, loop.population.run.action
    row, ticks = loop.usage[phase, action.operator], population.action_ticks
    row[0] += 1
    row[1] += population.cost_after < population.cost_before
    row[2] += ticks
    row[3] += ticks * action.intensity
    row[4] += ticks * action.length
    row[5] += ticks * action.tolerance
    row[6] += ticks * action.memory
    row[7] += ticks * rank
    row[8] += ticks * population.size


@kernel
def _act(loop: Loop, slot: int) -> None:
    """Apply the chosen action to a member, then accept or undo it."""
    population = loop.population
    run, action = population.run, population.run.action
    before, started, known = population.cost[slot], run.ticks, population.optimum_of[slot]
    phase, rank = min(int(run.progress * PHASES), PHASES - 1), population.rank[slot]
    may_undo = action.tolerance < 1 and not population.own_acceptance[action.operator]
    if may_undo:
        invoke(population.copy, slot, population.backup_slot)
    action.optimum_of = known
    after = evaluate(population.apply, slot)
    if may_undo and after > before and not _keeps_worse(loop, after - before):
        invoke(population.copy, population.backup_slot, slot)
    else:
        population.optimum_of[slot] = action.optimum_of & ~(known if after != before else 0)
        set_cost(population, slot, after)
    spend(run, _ACTION_TICKS)
    population.last_outcome[slot] = int(after < before) - int(after > before)
    population.last_worked = slot
    population.cost_before, population.cost_after = before, after
    population.action_ticks = run.ticks - started
    _record_usage(loop, phase, rank)


@kernel
def _admit(population: Population, cost: float) -> None:
    population.size += 1
    set_cost(population, population.size - 1, cost)


@kernel
def search(loop: Loop, initial_cost: float) -> None:
    """Run until the budget is spent. Unless `initial_cost` is NaN, slot 0 holds a solution."""
    population, run = loop.population, loop.population.run
    spend(run, 0)
    _admit(population, evaluate(population.build, 0) if np.isnan(initial_cost) else initial_cost)
    while not run.stopped:
        population.sweep += 1
        slot = 0
        while slot <= population.size and slot < population.capacity and not run.stopped:
            invoke(loop.choose, slot)
            if run.action.operator == REST:
                spend(run, _VISIT_TICKS)
            elif slot == population.size:
                _admit(population, evaluate(population.build, slot))
            else:
                _act(loop, slot)
                invoke(loop.learn, slot)
            slot += 1
