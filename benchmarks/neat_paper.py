"""The experiments of Arza et al. (2020), on nine QAP instances of size 60 in three classes.

costs       the default controller at 0.03 s, beside the authors' costs at 0.3 s
paper-pool  the same for the `paper` pool at 0.3 s, trained on one instance of each class
transfer    the transfer matrix; the paper's own protocol is `--pool paper --train-time 172800
            --repeats 1` on 32 cores
"""

import argparse
from pathlib import Path
from statistics import fmean

import neuhh
from benchmarks.harness import print_table

PAPER_SECONDS = 0.3
# Mean costs at 0.3 s: the best that the authors published, and their C++ program with their own
# controller, as measured once on an AMD EPYC.
AUTHORS = {
    "tai60a": (7398212, 7356534),
    "tai80a": (7497131, 7457166),
    "tai100a": (7268613, 7217643),
    "tai60b": (614840176, 609880072),
    "tai80b": (358084186, 354682722),
    "tai100b": (473494744, 471641333),
    "sko72": (41927, 41792),
    "sko81": (43265, 43011),
    "sko90": (42163, 41965),
}
_HEADER = ("Instance", "Published", "Their C++")
_CLASS_SIZE = 3


def _row(problem, method, seconds, options):
    runs = neuhh.compare(problem, method, time=seconds, runs=options.runs, jobs=options.jobs)
    name = problem.name.partition("-")[0]
    return [name, *(f"{cost:,.0f}" for cost in (*AUTHORS[name], fmean(r.cost for r in runs)))]


def costs(problems, options):
    rows = (_row(problem, None, PAPER_SECONDS / 10, options) for problem in problems)
    print_table([*_HEADER, "Default, 0.03 s"], rows)


def paper_pool(problems, options):
    plan = {"time": options.train_time or 600, "solve_time": PAPER_SECONDS, "jobs": options.jobs}
    rows = []
    for first in range(0, len(problems), _CLASS_SIZE):
        controller = neuhh.train(problems[first], pool="paper", **plan)
        for problem in problems[first : first + _CLASS_SIZE]:
            rows.append(_row(problem, controller, PAPER_SECONDS, options))
    print_table([*_HEADER, "`paper` pool, 0.3 s"], rows)


def transfer(problems, options):
    neuhh.transfer_matrix(
        problems,
        train=True,
        train_time=options.train_time,
        repeats=options.repeats,
        pool=options.pool,
        time=PAPER_SECONDS,
        runs=options.runs,
        jobs=options.jobs,
        results=options.results,
        out=options.results / "report",
        force=True,
    ).show()


if __name__ == "__main__":
    experiments = {"costs": costs, "paper-pool": paper_pool, "transfer": transfer}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("experiment", choices=experiments)
    parser.add_argument("--runs", type=int, default=30)
    parser.add_argument("--train-time", type=float, help="seconds: 600, or 60 for transfer")
    parser.add_argument("--repeats", type=int, default=3, help="trainings on each instance")
    parser.add_argument("--pool", default="strong")
    parser.add_argument("--results", type=Path, default=Path("neat-paper"), help="resumable")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    experiments[options.experiment]([neuhh.read(name, cut=60) for name in AUTHORS], options)
