"""Tunes entries of a `static` table, or a selector's constants, on generated instances.

    python -m benchmarks.tune tai-a:70 tai-b:70 grid:70 --method dmab --tune scale tolerance
    python -m benchmarks.tune x:200 --method static --tune population:start population:end

An evolution strategy on effort budgets: it prints its mean after each generation. Settings move
by steps and constants by ratios. Nothing is written; copy the values into the pool.
"""

import argparse
from collections.abc import Sequence
from itertools import islice

import numpy as np

import neuhh
from neuhh.policies.decoder import as_setting
from neuhh.policies.selectors import SELECTORS
from neuhh.policies.selectors.arms import pool_arms
from neuhh.search.policy import Policy
from neuhh.search.pool import Pool
from neuhh.study.jobs import Workers
from neuhh.training.racing import Track, per_cent_above, trials

_INSTANCES_PER_FAMILY, _FIRST_SEED = 6, 500
_SETTING_STEP, _CONSTANT_RATIO = 0.1, 3.0


def _variant(method: str, pool: Pool, names: Sequence[str], steps: Sequence[float]) -> Policy:
    if method == "static":
        table = {name: as_setting(value) for name, value in pool.static.items()}
        changes = {}
        for entry, step in zip(names, steps, strict=True):
            name, _, part = entry.partition(":")
            old = changes.get(name, table.get(name, as_setting(0.0)))
            parts = [part] if part else ["start", "end"]
            moved = {each: round(getattr(old, each) + _SETTING_STEP * step, 3) for each in parts}
            changes[name] = old._replace(**moved)
        return neuhh.Static(changes)
    selector, given = SELECTORS[method], {}
    for name, step in zip(names, steps, strict=True):
        limits, value = selector.constants[name], selector().values(pool)[name]
        low = len(pool_arms(pool)) if name == "window" else limits.low
        value = min(max(float(f"{value * _CONSTANT_RATIO**step:.2g}"), low), limits.high)
        given[name] = round(value) if isinstance(limits.default, int) else value
    return selector(**given)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="+", metavar="FAMILY:SIZE")
    parser.add_argument("--method", default="static")
    parser.add_argument("--tune", nargs="+", required=True, metavar="NAME[:start|end|per_room]")
    parser.add_argument("--seconds", type=float, default=0.3, help="of effort, for each run")
    parser.add_argument("--generations", type=int, default=10)
    parser.add_argument("--pairs", type=int, default=5, help="mirrored candidates a generation")
    parser.add_argument("--trials", type=int, default=3, help="runs of each candidate")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()

    problems = [
        neuhh.generate(family, int(size), _FIRST_SEED + number)
        for number in range(_INSTANCES_PER_FAMILY)
        for family, size in (each.split(":") for each in options.families)
    ]
    pool, generator = problems[0].pool("strong"), np.random.default_rng(0)
    stream, mean = trials(len(problems), [options.seconds], 0, 0), np.zeros(len(options.tune))
    with Workers(problems, options.jobs) as workers:
        for _ in range(options.generations):
            noise = generator.normal(size=(options.pairs, len(mean)))
            steps = mean + np.vstack([noise, -noise])
            policies = [_variant(options.method, pool, options.tune, s.tolist()) for s in steps]
            costs = Track(workers, pool.name).costs(policies, list(islice(stream, options.trials)))
            scores = per_cent_above(costs, costs.min(axis=0)).mean(axis=1)
            mean = steps[np.argsort(scores)[: max(options.pairs * 4 // 5, 1)]].mean(axis=0)
            settings = _variant(options.method, pool, options.tune, mean.tolist()).settings()
            print(f"spread {scores.min():.3f} to {scores.max():.3f}%: {settings}", flush=True)


if __name__ == "__main__":
    main()
