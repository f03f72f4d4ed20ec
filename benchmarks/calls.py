"""Time and peak memory of every command and public function, once the kernels are compiled."""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir

import neuhh
from benchmarks.harness import print_table
from benchmarks.timers import command_environment, shown, timed

_FAMILIES = {"qap": ("tai-b", 100), "tsp": ("uniform", 1000), "vrp": ("x", 300)}
_METHODS = ("static", "random", "dmab", "frrmab", "dqn")
_TINY_SOLVES, _STUDY_RUNS = 1000, 10_000
_COMMANDS = (
    "instances",
    "generate grid --size 1000 --out q.dat",
    "generate uniform --size 100000 --out t.tsp",
    "generate solomon --size 20000 --out v.vrp",
    "solve q.dat --time 1 --out q.sln --plot q.png",
    "solve t.tsp --time 1 --out t.tour --plot t.png",
    "solve v.vrp --time 1 --out v.sol --plot v.png",
    "check q.dat q.sln",
    "check t.tsp t.tour",
    "check v.vrp v.sol",
    "train tai60a --generations 1",
    "explain A",
    "solve --controller A.pkl",
    "transfer-matrix",
)


def _command_row(words: str) -> list[str]:
    def run() -> int:
        command = [sys.executable, "-m", "neuhh", *words.split()]
        quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        process = subprocess.Popen(command, env=command_environment(), **quiet)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(f"neuhh {words} failed")
        return usage.ru_maxrss

    kilobytes, seconds = timed(run)
    return [f"`neuhh {words}`", shown(seconds), f"{kilobytes / 1024:.0f}"]


def _study_rows() -> Iterator[list[str]]:
    """Make, reopen and report on a study, and on one that is ten times as large."""
    for runs in _STUDY_RUNS // 10, _STUDY_RUNS:
        methods = " ".join(f"--selector {name}" for name in _METHODS)
        words = f"solve tai12a tai15a tai20a tai20b {methods} --effort 30"
        for again in "", ", again":
            _, *cells = _command_row(f"{words} --runs {runs // 20} --results study{runs}")
            yield [f"`neuhh solve --results`, {runs:,} tiny runs{again}", *cells]
        yield [f"`neuhh report`, {runs:,} runs", *_command_row(f"report study{runs}")[1:]]


def _policy_rows() -> Iterator[list[str]]:
    for kind, (family, size) in _FAMILIES.items():
        problem = neuhh.generate(family, size, 7001)
        for pool in problem.pools:
            cells = []
            for method in None, *_METHODS:
                result = neuhh.solve(problem, method, pool=pool, time=0.2)
                actions = sum(sum(usage["calls"]) for usage in result.usage.values())
                cells.append(f"{actions / result.seconds:,.0f} ({result.effort / 0.2e6:.1f})")
            yield [f"{kind.upper()} {size}, `{pool}`", *cells]


def _function_rows() -> Iterator[list[str]]:
    for kind, (family, _) in _FAMILIES.items():
        tiny = [neuhh.generate(family, 12, seed) for seed in range(_TINY_SOLVES)]
        neuhh.solve(tiny[0], effort=1)
        seconds = timed(lambda: [neuhh.solve(each, effort=1) for each in tiny])[1]  # noqa: B023
        yield [f"{_TINY_SOLVES:,} `solve` calls on tiny {kind.upper()}s, no search", shown(seconds)]
    controller, seconds = timed(lambda: neuhh.load_controller("qap"))
    yield ["`load_controller`", shown(seconds)]
    yield ["`Controller.save`", shown(timed(lambda: controller.save("copy.pkl"))[1])]
    study = f"study{_STUDY_RUNS}"
    yield [
        f"`load_results`, {_STUDY_RUNS:,} runs",
        shown(timed(lambda: neuhh.load_results(study))[1]),
    ]
    for kind, (family, size) in _FAMILIES.items():
        problem = neuhh.generate(family, size, 7001)
        settings = {"solve_time": 0.01, "run_time": 0.01, "jobs": 1}
        seconds = timed(lambda: neuhh.train(problem, generations=2, **settings))[1]  # noqa: B023
        yield [f"`train` on {kind.upper()} {size}: 2 generations of 0.01 s runs", shown(seconds)]


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        # First, since a child's peak memory starts from its parent's.
        rows = [*map(_command_row, _COMMANDS), *_study_rows()]
        print_table(["Command", "Time", "Memory (MB)"], rows)
        print_table(["Actions a second (effort a µs)", "default", *_METHODS], _policy_rows())
        print_table(["Python", "Time"], _function_rows())
