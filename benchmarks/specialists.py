"""Does the default training on one small QAP beat `static` on larger ones of its family?"""

import argparse
from pathlib import Path
from statistics import fmean

import neuhh
from benchmarks.harness import print_table
from neuhh.study.intervals import mean_of_groups

TESTS = {"tai60a": ("tai80a", "tai100a"), "tai60b": ("tai80b", "tai100b")}
_TRAININGS = (1, 2, 3)


def _controller(instance: str, seed: int, folder: Path) -> neuhh.Controller:
    path = folder / f"{instance}-{seed}.pkl"
    if not path.exists():
        neuhh.train(instance, seed=seed).save(path)
    return neuhh.load_controller(path)


def _row(trained_on: str, instance: str, options: argparse.Namespace) -> list[str]:
    problem, pairs = neuhh.read(instance), []
    for seed in _TRAININGS:  # each training meets `static` on seeds of its own
        runs = neuhh.compare(
            problem,
            [_controller(trained_on, seed, options.folder), "static"],
            runs=options.runs,
            seed=seed * options.runs,
            target=problem.best_known,
            jobs=options.jobs,
        )
        pairs.append(list(zip(runs[: options.runs], runs[options.runs :], strict=True)))
    every = [pair for block in pairs for pair in block]
    mean, margin = mean_of_groups([[a.gap - b.gap for a, b in block] for block in pairs])
    return [
        *(trained_on, instance),
        ", ".join(f"{fmean(own.gap for own, _ in block):.3f}" for block in pairs),
        f"{fmean(static.gap for _, static in every):.3f}",
        f"{mean:+.3f} ± {margin or 0:.3f}",
        " and ".join(
            f"{fmean(run.seconds for run in side):.2f}" for side in zip(*every, strict=True)
        ),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10, help="for each training and instance")
    parser.add_argument("--folder", type=Path, default=Path("specialists"), help="for controllers")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    print_table(
        ["Trained on", "Tested on", "Gap, by training", "`static`", "Difference", "Seconds"],
        (_row(source, each, options) for source, tests in TESTS.items() for each in tests),
    )
