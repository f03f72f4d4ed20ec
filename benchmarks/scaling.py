"""Time and memory of reading and solving, on many shapes of instance at tenfold sizes.

Each row is measured in a process of its own, forked after the kernels were loaded.
"""

import argparse
import gc
import multiprocessing
import resource
import tempfile
from pathlib import Path

import neuhh
from benchmarks.harness import print_table
from benchmarks.shapes import SHAPES
from benchmarks.timers import shown, timed
from neuhh.problems.generating import instance_file

_SOLVE_SECONDS = 0.5
_HEADER = (
    *("Shape", "Size", "Write", "Read", "First solution", "The same, `paper`"),
    *(f"Solve for {_SOLVE_SECONDS} s", "Effort a µs", "Memory (MB)"),
)


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _row(name: str, size: int) -> list[str]:
    before, problem = _peak_megabytes(), SHAPES[name].make(size)
    first = timed(lambda: neuhh.solve(problem, effort=1))[1]
    result, whole = timed(lambda: neuhh.solve(problem, time=_SOLVE_SECONDS))
    paper = timed(lambda: neuhh.solve(problem, pool="paper", effort=1))[1]
    (suffix, text), writing = timed(lambda: instance_file(problem))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name + suffix)).write_text(text)
        reading = timed(lambda: neuhh.read(path))[1]
    return [
        *(name, f"{size:,}", *map(shown, (writing, reading, first, paper))),
        shown(whole) + ("" if result.feasible else ", infeasible"),
        f"{result.effort / result.seconds / 1e6:.2f}",
        f"{_peak_megabytes() - before:.0f}",
    ]


def _forked_row(name: str, size: int) -> list[str]:
    for pool in "strong", "paper":
        neuhh.solve(SHAPES[name].make(SHAPES[name].sizes[0]), pool=pool, effort=1)
    gc.freeze()  # or a collection in the child would copy every page that it shares
    with multiprocessing.get_context("fork").Pool(1) as child:
        return child.apply(_row, (name, size))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefixes", nargs="*", default=[""], help="of the shapes' names")
    prefixes = tuple(parser.parse_args().prefixes)
    cases = [(n, size) for n in SHAPES if n.startswith(prefixes) for size in SHAPES[n].sizes]
    print_table(_HEADER, (_forked_row(*case) for case in cases))
