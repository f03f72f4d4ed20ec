"""The solutions of a run: their costs, ranks and history, and the references among them."""

import numpy as np
from numba import types

from neuhh.search.arrays import Flags, Integers, Reals
from neuhh.search.callbacks import Callback, bind, evaluate, invoke
from neuhh.search.compiling import kernel
from neuhh.search.pool import REFERENCES, Pool
from neuhh.search.problem import Workspace
from neuhh.search.randomness import other_below
from neuhh.search.run import Run, record_best
from neuhh.search.structs import Struct

OTHER, BEST, BETTER, OWN_BEST, CONSENSUS, ORDER_CONSENSUS = range(len(REFERENCES))

# Slots: the members, each member's own best, then these four.
_BEST_SLOT, _BACKUP_SLOT, _CONSENSUS_SLOT, _EXTRA_SLOTS = 0, 1, 2, 4
_MEDOID_CANDIDATES = 6


class Population(Struct):
    """Members occupy slots 0 to `size - 1`; slot `size` is the next one to be built."""

    run: Run
    build: Callback
    apply: Callback
    copy: Callback
    distance: Callback
    consensus: Callback
    has_consensus: bool
    capacity: int
    backup_slot: int
    paper_protocol: bool
    own_acceptance: Flags  # by operator
    cost: Reals
    own_best_cost: Reals
    rank: Integers  # 0 is the cheapest
    by_rank: Integers
    improved_at: Integers  # ticks at the last improvement of the member's own best
    last_outcome: Integers  # 1 better, 0 equal, -1 worse
    optimum_of: Integers
    consensus_sweep: Integers  # when each of the two consensuses was last made
    keeps_own_best: bool = False  # a policy that uses that reference turns it on
    size: int = 0
    sweep: int = 0
    last_worked: int = -1
    # The last action, for the policy to learn from.
    cost_before: float = 0.0
    cost_after: float = 0.0
    action_ticks: int = 0


def slot_count(capacity: int) -> int:
    """Return how many slots a workspace needs for a population of this capacity."""
    return 2 * capacity + _EXTRA_SLOTS


def best_slot(capacity: int) -> int:
    """Return the slot of the best solution so far."""
    return 2 * capacity + _BEST_SLOT


def new_population(run: Run, pool: Pool, workspace: Workspace, capacity: int) -> Population:
    """Return an empty population over the workspace, whose kernels are compiled if need be."""
    state = workspace.state
    copy = bind(workspace.copy, state, types.none, 2)
    return Population(
        run=run,
        build=bind(workspace.build, state, types.float64, 1),
        apply=bind(workspace.apply, state, types.float64, 1),
        copy=copy,
        distance=bind(workspace.distance, state, types.float64, 2),
        consensus=bind(workspace.consensus, state, types.none, 3) if workspace.consensus else copy,
        has_consensus=workspace.consensus is not None,
        capacity=capacity,
        backup_slot=2 * capacity + _BACKUP_SLOT,
        paper_protocol=pool.paper_protocol,
        own_acceptance=np.array([operator.own_acceptance for operator in pool.operators]),
        cost=np.full(capacity, np.inf),
        own_best_cost=np.full(capacity, np.inf),
        rank=np.arange(capacity),
        by_rank=np.arange(capacity),
        improved_at=np.zeros(capacity, np.int64),
        last_outcome=np.zeros(capacity, np.int64),
        optimum_of=np.zeros(capacity, np.int64),
        consensus_sweep=np.full(2, -1),
    )


@kernel
def set_cost(population: Population, slot: int, cost: float) -> None:
    """Note a member's new cost: update the ranks, its own best and the run's best."""
    run, by_rank, rank = population.run, population.by_rank, population.rank
    population.cost[slot] = cost
    place = rank[slot]
    while True:
        if place > 0 and population.cost[by_rank[place - 1]] > cost:
            passed = place - 1
        elif place + 1 < population.size and population.cost[by_rank[place + 1]] < cost:
            passed = place + 1
        else:
            break
        by_rank[place] = by_rank[passed]
        rank[by_rank[place]] = place
        place = passed
    by_rank[place], rank[slot] = slot, place
    if cost < population.own_best_cost[slot]:
        population.own_best_cost[slot], population.improved_at[slot] = cost, run.ticks
        if population.keeps_own_best:
            invoke(population.copy, slot, population.capacity + slot)
    if cost < run.best_cost:
        invoke(population.copy, slot, run.best_slot)
        record_best(run, cost)


@kernel
def _medoid(population: Population) -> int:
    count = min(population.size, _MEDOID_CANDIDATES)
    central, least = 0, np.inf
    for candidate in population.by_rank[:count]:
        total = 0.0
        for other in population.by_rank[:count]:
            total += evaluate(population.distance, candidate, other)
        if total < least:
            central, least = candidate, total
    return central


@kernel
def reference_slot(population: Population, slot: int, reference: int) -> int:
    """Return the slot that holds a member's reference. A consensus is made once a sweep."""
    if reference == OTHER and population.size > 1:
        return other_below(population.run, population.size, slot)
    if reference == BETTER and population.rank[slot] > 0:
        return population.by_rank[population.rank[slot] - 1]
    if reference == OWN_BEST:
        return population.capacity + slot
    if reference < CONSENSUS:
        return population.run.best_slot
    by_order = reference - CONSENSUS
    target = 2 * population.capacity + _CONSENSUS_SLOT + by_order
    if population.consensus_sweep[by_order] != population.sweep:
        population.consensus_sweep[by_order] = population.sweep
        if population.has_consensus:
            invoke(population.consensus, population.size, by_order, target)
        else:
            invoke(population.copy, _medoid(population), target)
    return target
