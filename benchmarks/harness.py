"""Runs neuhh and outside solvers side by side, one core a run, and prints a table of gaps."""

import argparse
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from joblib import Parallel, cpu_count, delayed, parallel_config

import neuhh
from benchmarks.shapes import SHAPES
from benchmarks.timers import timed
from neuhh.search.problem import Problem
from neuhh.study.intervals import mean_of_groups
from neuhh.text import counted

# solver(problem, seconds, seed) returns a solution in neuhh's numbering. The whole call is timed,
# preprocessing included. neuhh recounts the cost of every solver's solution.
Solver = Callable[[Problem, float, int], Any]
Run = dict[str, Any]


def arguments(description: str | None, instances: Sequence[str], seconds: float, seeds: int) -> Any:
    """Return a parser with the options that every benchmark has."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "instances", nargs="*", default=list(instances), help="names, paths or SHAPE:SIZE"
    )
    parser.add_argument("--time", type=float, default=seconds, help="seconds a run")
    parser.add_argument("--seeds", type=int, default=seeds)
    parser.add_argument("--jobs", type=int, default=cpu_count(only_physical_cores=True))
    parser.add_argument("--methods", default="default", help="neuhh's, separated by commas")
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--log", type=Path, help="keeps each run; those in it are not done again")
    return parser


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a table in Markdown, each row as soon as it is known."""
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
    print()


def _neuhh(method: str, problem: Problem, seconds: float, seed: int) -> tuple[Any, float]:
    result = neuhh.solve(problem, None if method == "default" else method, time=seconds, seed=seed)
    return result.solution, result.seconds


def _timed(peer: Solver, problem: Problem, seconds: float, seed: int) -> tuple[Any, float]:
    return timed(lambda: peer(problem, seconds, seed))


def _measure(solver: Any, name: str, instance: str, budget: float, seed: int) -> Run:
    shape, _, size = instance.partition(":")
    problem = SHAPES[shape].make(int(size)) if shape in SHAPES else neuhh.read(instance)
    solution, took = solver(problem, budget, seed)
    cost = None if problem.violations(solution) else problem.cost(solution)
    run = {"solver": name, "instance": instance, "budget": budget, "seed": seed}
    return run | {"cost": cost, "best_known": problem.best_known, "seconds": took}


def _runs(options: Any, solvers: Mapping[str, Any]) -> list[Run]:
    """Return every solver's runs, made in turn so that a slow spell of the machine hits all."""
    lines = options.log.read_text().splitlines() if options.log and options.log.exists() else []
    keys = ("solver", "instance", "budget", "seed")
    done = {tuple(run[key] for key in keys): run for run in map(json.loads, lines)}
    plan = [
        (name, instance, options.time, seed)
        for seed in range(1, options.seeds + 1)
        for instance in options.instances
        for name in solvers
    ]
    jobs = (delayed(_measure)(solvers[job[0]], *job) for job in plan if job not in done)
    with parallel_config("loky", inner_max_num_threads=1):
        for run in Parallel(options.jobs, return_as="generator")(jobs):
            done[tuple(run[key] for key in keys)] = run
            if options.log:
                with options.log.open("a") as log:
                    print(json.dumps(run), file=log)
    return [done[job] for job in plan]


def _gaps(runs: Sequence[Run], solver: str, instance: str) -> list[float | None]:
    """Return the per cent above the best-known cost, else above the best of these runs."""
    runs = [run for run in runs if run["instance"] == instance]
    found = (run["cost"] for run in runs if run["cost"] is not None)
    best = runs[0]["best_known"] or min(found, default=None)
    costs = [run["cost"] for run in runs if run["solver"] == solver]
    return [None if cost is None else 100 * (cost - best) / best for cost in costs]


def _mean(gaps: Sequence[Any]) -> str:
    return f"{gaps.count(None)} infeasible" if None in gaps else f"{fmean(gaps):.3f}"


def _difference(first: Sequence[Sequence[Any]], second: Sequence[Sequence[Any]]) -> str:
    """Return the mean difference in gap, paired by seed, with its 95% interval."""
    if first is second or any(None in gaps for gaps in (*first, *second)):
        return ""
    pairs = zip(first, second, strict=True)
    mean, margin = mean_of_groups([[b - a for a, b in zip(*pair, strict=True)] for pair in pairs])
    return f"{mean:+.3f}" + ("" if margin is None else f" ± {margin:.3f}")


def benchmark(options: Any, peers: Mapping[str, Solver]) -> None:
    """Run every solver on every instance and seed, and print mean gaps in per cent."""
    methods = options.methods.split(",")
    solvers = {f"neuhh {name}": partial(_neuhh, name) for name in methods}
    if not options.no_peers:
        solvers |= {name: partial(_timed, peer) for name, peer in peers.items()}
    runs = _runs(options, solvers)
    gaps = {name: [_gaps(runs, name, each) for each in options.instances] for name in solvers}
    first = next(iter(gaps.values()))
    title = f"{options.time:g} s, {counted(options.seeds, 'seed')}"
    print_table(
        [title, *options.instances, "mean", "above the first row", "seconds"],
        (
            [
                name,
                *map(_mean, own),
                _mean([gap for cell in own for gap in cell]),
                _difference(first, own),
                f"{fmean(run['seconds'] for run in runs if run['solver'] == name):.2f}",
            ]
            for name, own in gaps.items()
        ),
    )
