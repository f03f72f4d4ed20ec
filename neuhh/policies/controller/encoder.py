"""Describes one solution, and the search around it, as numbers in [-1, 1]."""

from neuhh.search.callbacks import evaluate
from neuhh.search.compiling import kernel
from neuhh.search.population import CONSENSUS, ORDER_CONSENSUS, Population, reference_slot
from neuhh.search.run import spend

# Beside these, which change during a run, a network can read `one`, `room` and `trait.<name>`.
STATE_INPUTS = (
    "time",  # the share of the budget that is spent
    "stalled",  # the share of the run so far that came after its best solution
    "unbuilt",  # 1 for the slot that holds no solution yet; the inputs below are then 0
    "rank",  # -1 for the cheapest solution, 1 for the dearest
    "gap_rank",  # the rank of its cost gap to the next better solution
    "stagnation",  # as `stalled`, for the solution's own best
    "last_outcome",  # 1 if its last action improved it, -1 if that was worse
    "worked_last",  # 1 if the last action was on this solution
    "near_best",  # 1 if it equals the best solution, -1 if they share nothing
    "near_consensus",
    "near_order_consensus",
    "optimum_1",  # 1 if it is a known local optimum of the problem's first neighbourhood
    "optimum_2",
    "optimum_3",
)
(
    _TIME,
    _STALLED,
    _UNBUILT,
    _RANK,
    _GAP_RANK,
    _STAGNATION,
    _LAST_OUTCOME,
    _WORKED_LAST,
    _NEAR_BEST,
    _NEAR_CONSENSUS,
    _NEAR_ORDER_CONSENSUS,
    _OPTIMUM,
) = range(12)


@kernel
def _gap_above(population: Population, rank: int) -> float:
    cost, by_rank = population.cost, population.by_rank
    return cost[by_rank[rank]] - cost[by_rank[max(rank - 1, 0)]]


@kernel
def _share(population: Population, slot: int, wanted: int) -> float:
    """Return, in [0, 1], an input that describes a built solution."""
    run, others = population.run, max(population.size - 1, 1)
    if wanted == _RANK:
        return population.rank[slot] / others
    if wanted == _GAP_RANK:
        own, smaller = _gap_above(population, population.rank[slot]), 0
        for rank in range(population.size):
            smaller += _gap_above(population, rank) < own
        spend(run, 2 * population.size)
        return smaller / others
    if wanted == _STAGNATION:
        return 1 - population.improved_at[slot] / max(run.ticks, 1)
    if wanted == _LAST_OUTCOME:
        return (population.last_outcome[slot] + 1) / 2
    if wanted == _WORKED_LAST:
        return 1.0 if population.last_worked == slot else 0.0
    if wanted >= _OPTIMUM:
        return float(population.optimum_of[slot] >> (wanted - _OPTIMUM) & 1)
    other = run.best_slot
    if wanted != _NEAR_BEST:
        centre = CONSENSUS if wanted == _NEAR_CONSENSUS else ORDER_CONSENSUS
        other = reference_slot(population, slot, centre)
    return 1 - evaluate(population.distance, slot, other)


@kernel
def encode(population: Population, slot: int, wanted: int) -> float:
    """Return the input `STATE_INPUTS[wanted]` for a slot."""
    run = population.run
    if wanted == _TIME:
        return 2 * run.progress - 1
    if wanted == _STALLED:
        return 1 - 2 * run.best_ticks / max(run.ticks, 1)
    if wanted == _UNBUILT:
        return 1.0 if slot == population.size else 0.0
    return 0.0 if slot == population.size else 2 * _share(population, slot, wanted) - 1
