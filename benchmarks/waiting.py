"""What a user waits for besides the search: compiling, start-up, overrun and the loop itself."""

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from statistics import median

import numpy as np

import neuhh
from benchmarks.timers import command_environment, timed

FAMILIES = {"QAP": ("tai-b", 100), "TSP": ("uniform", 1000), "VRP": ("x", 300)}
_RUN_SECONDS = 0.1


def _command_seconds(*words: str, folder: str) -> float:
    environment = command_environment() | {"NEUHH_CACHE": f"{folder}/cache"}
    command = [sys.executable, "-m", "neuhh", *words]
    run = partial(subprocess.run, env=environment, cwd=folder, check=True, capture_output=True)
    return timed(lambda: run(command))[1]


def _row(kind: str) -> str:
    family, size = FAMILIES[kind]
    with tempfile.TemporaryDirectory() as folder:
        _command_seconds("generate", family, "--size", str(size), folder=folder)
        (path,) = (name for name in os.listdir(folder) if name.startswith(family))  # noqa: PTH208
        first, *later = (
            _command_seconds("solve", path, "--time", "0.001", folder=folder) for _ in range(6)
        )
    problem = neuhh.generate(family, size)
    runs = neuhh.compare(problem, time=_RUN_SECONDS, runs=10, jobs=1)
    overrun = max(run.seconds for run in runs) - _RUN_SECONDS
    return f"| {kind} | {first:.1f} s | {median(later):.2f} s | {1000 * overrun:.2f} ms |"


def _loop_share() -> float:
    """Time the loop and the default controller alone, on an instance where no move exists."""
    controller, idle = neuhh.load_controller("qap"), neuhh.QAP([[1]], [[1]])

    def actions(result: neuhh.Result) -> float:
        return sum(sum(operator["calls"]) for operator in result.usage.values())

    empty = min((neuhh.solve(idle, controller) for _ in range(5)), key=lambda run: run.seconds)
    real = neuhh.solve("tai60b", controller, time=1)
    return empty.seconds / actions(empty) * actions(real) / real.seconds


def _speed_ups() -> tuple[float, float]:
    """Return what a second core gains in training, and in two plain runs: the machine's limit.

    The timings take turns, since a shared machine's speed drifts.
    """
    calls = (
        partial(neuhh.train, "tai60a", generations=1),
        partial(neuhh.compare, "tai60a", effort=2e6, runs=2),
    )
    for call in calls:
        call(jobs=2)  # loads the kernels
    seconds = sum(
        np.array([[timed(partial(call, jobs=jobs))[1] for jobs in (1, 2)] for call in calls])
        for _ in range(3)
    )
    training, plain = seconds[:, 0] / seconds[:, 1]
    return training, plain


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", default=list(FAMILIES))
    parser.add_argument("--training", action="store_true", help="also time 2 cores against 1")
    options = parser.parse_args()
    print(
        f"| | First run | Later start-up | Worst overrun of {_RUN_SECONDS} s |\n|---|---|---|---|"
    )
    for kind in options.problems:
        print(_row(kind), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        print(
            f"\n--help: {median(_command_seconds('--help', folder=folder) for _ in range(5)):.2f} s"
        )
    print(f"Share of a QAP run outside the operators: at most {100 * _loop_share():.1f}%")
    if options.training:
        training, plain = _speed_ups()
        print(f"2 cores against 1: {training:.2f} times in training, {plain:.2f} in two plain runs")


if __name__ == "__main__":
    main()
