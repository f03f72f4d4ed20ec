"""The table of paired differences from the best method."""

from statistics import fmean

import numpy as np

from neuhh.study.digits import decimals
from neuhh.study.grid import Grid, Runs
from neuhh.study.intervals import Estimate, mean_of_groups
from neuhh.study.rank_table import orders
from neuhh.study.tables import Cell, Table
from neuhh.text import counted


def paired_differences(runs: Runs, baseline: Runs) -> list[float]:
    """Return, for each seed on which both are feasible, the per cent above the baseline.

    Per cent are of the baseline's mean cost, so there are none if that is 0.
    """
    costs, base, unit = runs.costs, baseline.costs, abs(baseline.mean or 0)
    return [100 * (costs[seed] - base[seed]) / unit for seed in costs if seed in base and unit]


def _best_method(grid: Grid) -> str | None:
    """Return the method of lowest mean rank; without a shared instance there is none."""
    if not (places := np.array(orders(grid))).size:
        return None
    # Each method ahead counts one, and each level with it a half, as in a mean rank.
    behind = np.sign(places[:, :, None] - places[:, None, :]).sum(axis=(0, 2))
    return grid.methods[int(behind.argmin())]


def difference_table(grid: Grid) -> Table | None:
    """Return each method's paired difference from the best; None if no runs pair up."""
    if (best := _best_method(grid)) is None:
        return None
    found, left_out = [], 0
    for method in grid.methods:
        if method == best:
            continue
        cells = [(grid[instance, method], grid[instance, best]) for instance in grid.instances]
        groups = [group for pair in cells if (group := paired_differences(*pair))]
        pairs = np.array([difference for group in groups for difference in group])
        left_out += sum(len(runs) for runs, _ in cells) - len(pairs)
        if not groups:
            continue
        here, alike = mean_of_groups(groups), mean_of_groups([[fmean(each) for each in groups]])
        tally = [int(np.sum(np.sign(pairs) == sign)) for sign in (-1, 0, 1)]
        found.append((method, here, alike, tally))
    if not found:
        return None
    places = max(decimals(here, least=2) for _, here, _, _ in found)
    notes = [
        f"Runs are paired by seed, and instances weigh alike. Above 0 is worse than {best}.",
        "The first 95% interval covers the luck of the runs, and the second the choice of "
        "instances too; with one value, or only equal ones, there is none.",
        f"Neither allows for {best} having been picked by its mean rank.",
    ]
    if left_out:
        notes.append(
            f"Left out: {counted(left_out, 'run')} with no partner, an infeasible result on "
            "either side, or a baseline whose mean cost is 0."
        )
    return Table(
        name="differences",
        title=f"Paired differences from {best}, in per cent",
        header=["Method", "Mean", "On these instances", "On similar ones", "Won / tied / lost"],
        rows=[
            [Cell(method), Cell(f"{here.mean:+.{places}f}")]
            + [Cell(_interval(estimate, places)) for estimate in (here, alike)]
            + [Cell(" / ".join(map(str, tally)))]
            for method, here, alike, tally in found
        ],
        records=[
            {"method": method, "baseline": best, "difference": here.mean}
            | {"margin_on_these": here.margin, "margin_on_similar": alike.margin}
            | dict(zip(("wins", "ties", "losses"), tally, strict=True))
            for method, here, alike, tally in found
        ],
        notes=notes,
    )


def _interval(estimate: Estimate, places: int) -> str:
    mean, margin = estimate
    return (
        "none" if margin is None else f"{mean - margin:+.{places}f} to {mean + margin:+.{places}f}"
    )
