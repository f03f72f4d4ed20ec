"""Crowns a champion on fresh seeds, at the budget that it will be used with."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from neuhh.policies.controller.controller import Controller
from neuhh.policies.static import Static
from neuhh.search.arrays import Reals
from neuhh.study.intervals import mean_of_groups
from neuhh.training.racing import Track, per_cent_above, trials
from neuhh.training.settings import Settings

_LEAST_SEEDS, _MOST_SEEDS = 3, 200
_STREAM = 2**31  # no generation has this number


@dataclass(frozen=True)
class Margin:
    """Paired differences in per cent; negative is better."""

    differences: Reals

    @property
    def mean(self) -> float:
        return float(self.differences.mean())

    @property
    def error(self) -> float:
        return float(self.differences.std(ddof=1)) / math.sqrt(len(self.differences))

    def describe(self, seconds: float) -> str:
        reach = mean_of_groups([self.differences.tolist()]).margin or 0.0
        where = f"on {len(self.differences)} fresh seeds at {seconds:.3g} s of effort"
        if not self.differences.any():
            return f"The controller ties with static {where}."
        verdict = "beats" if self.mean < 0 else "loses to"
        verdict = verdict if abs(self.mean) > reach else "cannot be told from"
        return (
            f"The controller {verdict} static {where}: its cost differs by {self.mean:+.3f}% "
            f"(95% interval {self.mean - reach:+.3f}% to {self.mean + reach:+.3f}%)."
        )


def validate(
    track: Track,
    finalists: Sequence[Controller],
    start: Controller,
    settings: Settings,
    instances: int,
    seconds_of_effort: float,
) -> tuple[Controller, str]:
    """Return the first finalist that is no worse than the start, else the start; and a verdict.

    This is a veto, not a contest: a finalist within one standard error of the start passes.
    """
    baselines = [start, Static()] if start.links else [Static()]
    share = seconds_of_effort / (len(baselines) + 1)
    seeds = min(max(int(share / settings.solve_time), _LEAST_SEEDS), _MOST_SEEDS)
    # A very short training cannot afford full-length runs.
    seconds = min(settings.solve_time, max(share / seeds, settings.run_time))
    batch = list(islice(trials(instances, [seconds], 0, settings.seed, _STREAM), seeds))

    first = finalists[0]
    costs = track.costs([first, *baselines], batch)
    tried, start_costs, static_costs = costs[0], costs[1], costs[-1]
    for finalist in finalists:
        tried = track.costs([finalist], batch)[0] if finalist is not first else tried
        margin = Margin(per_cent_above(tried, start_costs))
        if margin.mean <= margin.error:
            return finalist, Margin(per_cent_above(tried, static_costs)).describe(seconds)
    verdict = Margin(per_cent_above(start_costs, static_costs)).describe(seconds)
    kept = "Every finalist was worse than the starting point, so that is what was kept."
    return start, f"{kept} {verdict if start.links else 'It plays as static does.'}"
