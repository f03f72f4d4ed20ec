"""Sets up one run of a policy on a problem, runs it, and checks what it found."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numba import types
from numba.core.compiler_lock import global_compiler_lock

from neuhh.errors import InputError
from neuhh.search.budget import Budget
from neuhh.search.callbacks import bind
from neuhh.search.compiling import compile_seconds
from neuhh.search.loop import USAGE_COLUMNS, Loop, new_loop, search
from neuhh.search.policy import Policy, Situation
from neuhh.search.pool import Pool
from neuhh.search.population import best_slot, new_population, slot_count
from neuhh.search.problem import Problem, Solution
from neuhh.search.randomness import random_state
from neuhh.search.result import Result
from neuhh.search.run import TICKS_PER_EFFORT, TICKS_PER_SECOND, TRACE_POINTS, Action, Run

_MAX_ROOM = 2.0
# Real costs are summed in another order in the kernels, and may miss a target by a last digit.
_TARGET_SLACK = 1e-13

_shared: WeakKeyDictionary[Problem, dict[Any, Any]] = WeakKeyDictionary()


class Supervisor:
    """Lets another thread see the runs in progress and end them early."""

    def __init__(self) -> None:
        self.stopping = False
        self._runs: set[Run] = set()
        self._lock = threading.Lock()

    @contextmanager
    def watching(self, run: Run) -> Iterator[None]:
        with self._lock:
            self._runs.add(run)
            run.stopped = self.stopping
        try:
            yield
        finally:
            with self._lock:
                self._runs.discard(run)

    def is_finishing(self) -> bool:
        """Return True while some run is searching, or checking what it found."""
        return bool(self._runs)

    def stop(self) -> None:
        """End every run, present and future; each still returns its best solution."""
        with self._lock:
            self.stopping = True
            for run in self._runs:
                run.stopped = True

    def partial_progress(self) -> float:
        """Return the sum of the spent shares of the runs in progress."""
        with self._lock:
            return sum(run.progress for run in self._runs)


def is_compiling() -> bool:
    """Return True while some thread is compiling a kernel or loading one."""
    lock = global_compiler_lock._lock
    if free := lock.acquire(blocking=False):
        lock.release()
    return not free


def choose_pool(problem: Problem, policy: Policy, name: str | None) -> Pool:
    """Return the named pool, else the policy's own, else `strong`; refuse a misfit."""
    pool = problem.pool(name or policy.pool or "strong")
    policy.check_fit(problem.kind, pool)
    return pool


def room(problem: Problem, seconds: float) -> float:
    """Return log10 of a budget over the instance's typical one, within limits."""
    ratio = seconds * TICKS_PER_SECOND / problem.typical_ticks
    return min(max(math.log10(ratio), -_MAX_ROOM), _MAX_ROOM)


def _preprocessing(problem: Problem, pool: Pool, budget: Budget) -> tuple[Any, Any]:
    """Return what `prepare` gives and a function for the traits; only timed runs redo them."""
    if budget.time is not None:
        return problem.prepare(pool, budget.seconds), problem.traits
    known, key = _shared.setdefault(problem, {}), (pool.name, budget.seconds)
    if key not in known:
        known[key] = problem.prepare(pool, budget.seconds), problem.traits()
    return known[key][0], partial(dict, known[key][1])


@cache
def _compiled_search(loop_type: Any) -> Any:
    return search.compile((loop_type, types.float64))  # type: ignore[attr-defined]


def run_search(
    problem: Problem,
    policy: Policy,
    budget: Budget,
    seed: int,
    *,
    pool_name: str | None = None,
    initial: Solution | None = None,
    supervisor: Supervisor | None = None,
) -> Result:
    """Do one run in the calling thread. The time limit covers preprocessing, not compiling."""
    if seed < 0:
        raise InputError(f"seed must be 0 or more, not {seed}")
    pool = choose_pool(problem, policy, pool_name)
    initial = None if initial is None else problem.checked(initial)
    supervisor = supervisor or Supervisor()
    started_ns, compiled_before = time.monotonic_ns(), compile_seconds()

    capacity = problem.population_limit(pool)
    run = Run(
        action=Action(),
        trace=np.empty((TRACE_POINTS, 3)),
        random_state=random_state(seed),
        best_slot=best_slot(capacity),
    )
    prepared, traits = _preprocessing(problem, pool, budget)
    workspace = problem.workspace(run, pool, slot_count(capacity), prepared)
    population = new_population(run, pool, workspace, capacity)
    agent = policy.agent(Situation(population, pool, room(problem, budget.seconds), traits))
    choose, learn = (bind(f, agent.state, types.none, 1) for f in (agent.choose, agent.learn))
    loop = new_loop(population, choose, learn)
    compiled_search = _compiled_search(loop._numba_type_)
    initial_cost = math.nan if initial is None else workspace.store(0, initial)

    run.ticks = run.setup_ticks = workspace.setup_ticks
    run.patience = workspace.patience
    if budget.target is not None:
        target = budget.target * workspace.cost_scale
        run.target = target + abs(target) * _TARGET_SLACK
    run.started_ns = started_ns + int((compile_seconds() - compiled_before) * 1e9)
    if budget.effort is None:
        run.time_limit_ns = math.ceil(budget.seconds * 1e9)
    else:
        run.tick_limit = math.ceil(budget.effort * TICKS_PER_EFFORT)
    with supervisor.watching(run):
        run.setup_ns = time.monotonic_ns() - run.started_ns
        compiled_search(loop, initial_cost)
        seconds = (time.monotonic_ns() - run.started_ns) * 1e-9
        interrupted = supervisor.stopping
        # Kernels may search a scaled copy, so the user's own numbers decide against the start.
        found = [workspace.fetch(run.best_slot), *([] if initial is None else [initial])]
        judged = [(problem.violations(each), problem.cost(each), each) for each in found]
    violations, cost, solution = min(judged, key=lambda entry: (bool(entry[0]), entry[1]))
    trace = run.trace[: run.trace_size] / (1, TICKS_PER_EFFORT, workspace.cost_scale)
    return Result(
        instance=problem.name,
        problem=problem.kind,
        method=policy.name,
        seed=seed,
        cost=cost,
        best_known=problem.best_known,
        gap=None if violations else problem.gap(cost),
        rounding=problem.rounding,
        seconds=seconds,
        effort=run.ticks // TICKS_PER_EFFORT,
        solution=solution,
        violations=violations,
        interrupted=interrupted,
        trace=trace.tolist(),
        usage=_usage(loop, pool),
    )


def _usage(loop: Loop, pool: Pool) -> dict[str, dict[str, list[float]]]:
    sums = loop.usage.astype(object)
    sums[loop.usage == 0] = 0  # Python shares this one object, which spares most of the memory
    return {
        operator.name: dict(zip(USAGE_COLUMNS, sums[:, index].T.tolist(), strict=True))
        for index, operator in enumerate(pool.operators)
    }
