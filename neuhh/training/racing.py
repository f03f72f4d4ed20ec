"""Compares policies on shared trials, and spends the later trials on those still in the lead."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from neuhh.search.arrays import Integers, Reals
from neuhh.search.budget import EFFORT_PER_SECOND, Budget
from neuhh.search.policy import Policy
from neuhh.search.result import Result
from neuhh.study.jobs import Job, Progress, Workers

ROUNDS = 3
_KEPT = 2 / 3
_INSTANCES_PER_HEAT, _SMALLEST_HEAT = 6, 8
_PACER_RUNS = 3  # on seeds of their own, so that one lucky run does not shift the whole curve
# An infeasible run counts as this much dearer than the dearest feasible one beside it.
_INFEASIBLE_SHARE = 0.1
# Training seeds lie above those that people type, so a user's test is never on one of them.
_SEEDS = 2**32, 2**62


class Trial(NamedTuple):
    instance: int
    seconds: float  # converted to effort, so that results do not depend on the machine
    seed: int


def trials(instances: int, lengths: Sequence[float], first: int, *keys: int) -> Iterator[Trial]:
    """Yield trials that go through the instances in order, from `first`; `keys` fix the seeds."""
    generator = np.random.default_rng(keys)
    for number in count(first):
        length = float(generator.choice(lengths))
        yield Trial(number % instances, length, int(generator.integers(*_SEEDS)))


def per_cent_above(costs: Reals, baseline: Reals) -> Reals:
    """Return each cost's per cent above the baseline's, also where those are 0 or negative."""
    scale = np.where(baseline != 0, np.abs(baseline), np.abs(costs))
    return 100 * (costs - baseline) / np.where(scale > 0, scale, 1)


@dataclass
class Track:
    """Where policies are tried."""

    workers: Workers
    pool: str
    progress: Progress | None = None
    seconds_run: float = 0.0  # of effort

    def heats(self, heats: Sequence[tuple[Sequence[Policy], Trial]]) -> list[Reals]:
        """Return, for each heat, the costs that its policies reach in its trial.

        All get the trial's seed, except that a policy listed again gets the next one.
        """
        jobs = []
        for policies, (instance, seconds, seed) in heats:
            budget, repeats = Budget(effort=seconds * EFFORT_PER_SECOND), Counter[int]()
            for policy in policies:
                jobs.append(Job(instance, policy, budget, seed + repeats[id(policy)], self.pool))
                repeats[id(policy)] += 1
        results = iter(self.workers.run(jobs, progress=self.progress))
        self.seconds_run += sum(job.budget.seconds for job in jobs)
        return [_costs(list(islice(results, len(policies)))) for policies, _ in heats]

    def costs(self, policies: Sequence[Policy], batch: Sequence[Trial]) -> Reals:
        """Return the cost that each policy (rows) reaches in each trial (columns)."""
        return np.column_stack(self.heats([(policies, trial) for trial in batch]))


def _costs(results: Sequence[Result]) -> Reals:
    dearest = max((float(result.cost) for result in results if result.feasible), default=1.0)
    infeasible = dearest + _INFEASIBLE_SHARE * (abs(dearest) or 1)
    return np.array([float(each.cost) if each.feasible else infeasible for each in results])


class Standings(NamedTuple):
    order: list[int]  # the candidates, best first
    median: float  # per cent above the pacer, of the middle candidate in the first round
    leader: float  # the same in the last round, which those who reached it were not chosen by


def heat_count(instances: int, candidates: int) -> int:
    """Return into how many heats a round is split, each on an instance of its own.

    With many instances and one heat, a generation would breed for the few that it happened to see.
    """
    return max(min(instances // _INSTANCES_PER_HEAT, candidates // _SMALLEST_HEAT), 1)


def _mean_ranks(costs: Reals, heats: Integers) -> Reals:
    """Rank within each heat, since costs differ in scale and spread between instances."""
    rows = zip(costs, heats, strict=True)
    return np.array([np.sign(row - costs)[heats == own].mean() for row, own in rows])


def race(
    track: Track,
    candidates: Sequence[Policy],
    pacer: Policy,
    stream: Iterator[Trial],
    heats: int = 1,
) -> Standings:
    """Order the candidates by up to three trials, dropping the worst third after each.

    Many candidates with few runs each tell more than the reverse, since their offspring average
    them. The pacer only runs along, for the learning curve.
    """
    running, dropped, margins = np.arange(len(candidates)), list[int](), []
    costs, heat_of = np.zeros((len(running), ROUNDS)), np.zeros((len(running), ROUNDS), int)
    for round_ in range(ROUNDS):
        fields = [running[heat::heats] for heat in range(heats)]
        entries = [[candidates[index] for index in field] for field in fields]
        for extra in range(_PACER_RUNS):
            entries[extra % heats].append(pacer)
        reached = track.heats(list(zip(entries, stream, strict=False)))
        above = []
        for heat, (field, row) in enumerate(zip(fields, reached, strict=True)):
            own, pace = np.split(row, [len(field)])
            costs[field, round_], heat_of[field, round_] = own, heat
            if len(pace):
                above += list(per_cent_above(own, np.median(pace, keepdims=True)))
        margins.append(float(np.median(above)))
        so_far = np.s_[running, : round_ + 1]
        running = running[np.argsort(_mean_ranks(costs[so_far], heat_of[so_far]), kind="stable")]
        running, out = np.split(running, [math.ceil(len(running) * _KEPT)])
        dropped = out.tolist() + dropped
    return Standings(running.tolist() + dropped, margins[0], margins[-1])
