"""The tables of a comparison, each with a statement of what it does and does not show."""

import math
from collections.abc import Iterable, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np

from neuhh.study.corrections import MAX_BERGMANN_HOMMEL_METHODS
from neuhh.study.grid import Grid, Runs
from neuhh.study.intervals import Estimate, mean_of_groups
from neuhh.study.statistics import ALPHA, RankTest, compare_ranks, compare_samples
from neuhh.study.tables import Cell, Table
from neuhh.text import counted

_MARKS = {"best": " *", "tied": " ="}


def p_text(p_value: float) -> str:
    """Return a p-value to two digits, or to as many as show its side of the threshold."""
    if p_value < 0.001:
        return "< 0.001"
    return f"{p_value:.{4 if abs(p_value - ALPHA) < 0.001 else 2}g}"


def p_statement(p_value: float) -> str:
    return f"p {'' if p_value < 0.001 else '= '}{p_text(p_value)}"


def decimals(values: Iterable[float | None], least: int) -> int:
    """Return how many decimals give the largest of the values two digits."""
    largest = max((abs(value) for value in values if value), default=1)
    return min(max(1 - math.floor(math.log10(largest)), least), 12)


def cost_table(grid: Grid) -> Table:
    """Return each method's mean and deviation on each instance, marked by the rank tests."""
    rows, records = [], []
    for instance in grid.instances:
        cells = grid.on(instance)
        p_value, verdicts = _verdicts(cells)
        places = _cost_decimals(list(cells.values()))
        row = [Cell(instance)]
        for method in grid.methods:
            runs, verdict = grid[instance, method], verdicts.get(method, {})
            mark = verdict.get("verdict", "")
            text = _cost_text(runs, places) + _MARKS.get(mark, "")
            row.append(Cell(text, bold=mark == "best", shaded=mark == "tied"))
            records.append(
                {"instance": instance, "method": method, "runs": len(runs)}
                | {"infeasible": runs.failures, "mean": runs.mean, "deviation": runs.deviation}
                | {"kruskal_wallis_p": p_value, "dunn_p": None, "verdict": None}
                | verdict
            )
        rows.append([*row, Cell("no test" if p_value is None else p_text(p_value))])
    return Table(
        name="costs",
        title="Mean cost (standard deviation)",
        header=["Instance", *grid.methods, "p"],
        rows=rows,
        records=records,
        notes=_cost_notes(records),
    )


def _verdicts(cells: dict[str, Runs]) -> tuple[float | None, dict[str, dict[str, Any]]]:
    """Return the p-value on one instance, and each method's standing against the best there."""
    every = list(cells.values())
    if len(every) < 2 or min(map(len, every)) < 2 or not any(runs.costs for runs in every):
        return None, {}
    best = min(range(len(every)), key=lambda index: every[index].standing)
    test = compare_samples([runs.sample for runs in every], best)
    unbeaten = "best" if test.worse.sum() == len(every) - 1 else "tied"
    return test.p_value, {
        method: {
            "dunn_p": None if index == best else float(test.against_control[index]),
            "verdict": "worse" if test.worse[index] else unbeaten,
        }
        for index, method in enumerate(cells)
    }


def _cost_decimals(cells: Sequence[Runs]) -> int:
    """Return enough decimals to show the size of the means, their range and each deviation."""
    means = [runs.mean for runs in cells if runs.mean is not None]
    if not any(mean % 1 for mean in means) and not any(runs.deviation for runs in cells):
        return 0
    sizes = [max(map(abs, means)) / 100, np.ptp(means), *(runs.deviation for runs in cells)]
    return max(decimals([size], least=0) for size in sizes if size)


def _cost_text(runs: Runs, places: int) -> str:
    if runs.mean is None:
        return "infeasible" if runs else "not run"
    text = f"{runs.mean:,.{places}f}"
    if runs.deviation is not None:
        text += f" ({runs.deviation:,.{places}f})"
    return f"{text} [{runs.failures} infeasible]" if runs.failures else text


def _cost_notes(records: Sequence[dict[str, Any]]) -> list[str]:
    counts = [record["runs"] for record in records if record["runs"]]
    fewest = "" if min(counts) == max(counts) else f"{min(counts)} to "
    notes = [f"Each mean comes from {fewest}{counted(max(counts), 'run')}."]
    if any(record["verdict"] for record in records):
        notes.append(
            "The mark * means significantly better than every other method, and = means not "
            "shown to be worse than the best (Kruskal-Wallis p, then Dunn's test with Holm's "
            "correction, at 5%)."
        )
    if any(record["kruskal_wallis_p"] is None for record in records):
        notes.append("A test needs two methods, two runs of each, and a feasible solution.")
    if any(record["infeasible"] for record in records):
        notes.append("Infeasible runs are left out of the means, and rank last in the tests.")
    return notes


def _places(grid: Grid) -> list[list[int]]:
    """Return the methods' order on each instance that has runs of them all."""
    complete = [cells for cells in map(grid.on, grid.instances) if len(cells) == len(grid.methods)]
    standings = [[runs.standing for runs in cells.values()] for cells in complete]
    return [[sorted(row).index(standing) for standing in row] for row in standings]


def rank_test(grid: Grid) -> RankTest | None:
    """Return the test across instances, or None without two methods and two shared instances."""
    places = _places(grid)
    return compare_ranks(np.array(places)) if len(places) > 1 and len(grid.methods) > 1 else None


def rank_statement(grid: Grid, test: RankTest | None) -> str:
    """Return what the test across instances shows, in a sentence or two."""
    if len(grid.methods) < 2:
        return "There is only one method, so nothing is compared."
    if test is None:
        return "No test across instances: it needs two instances with runs of every method."
    used = len(_places(grid))
    over = f"over {counted(used, 'instance')}"
    if used < len(grid.instances):
        over = f"over the {used} of {len(grid.instances)} instances with runs of every method"
    if test.p_value >= ALPHA:
        return f"{test.test} finds no significant difference {over} ({p_statement(test.p_value)})."
    best = int(test.mean_ranks.argmin())
    beaten = [
        name for name, differs in zip(grid.methods, test.differ[best], strict=True) if differs
    ]
    return (
        f"{test.test} finds that the methods differ {over} ({p_statement(test.p_value)}). "
        f"No mean rank is lower than that of {grid.methods[best]}, which is significantly better "
        f"than {', '.join(beaten) or 'no single other method'}."
    )


def rank_table(grid: Grid, test: RankTest) -> Table:
    """Return the mean ranks, and the corrected p-value of each pair."""
    order = [int(index) for index in np.argsort(test.mean_ranks, kind="stable")]

    def pair(row: int, column: int) -> Cell:
        differs = bool(test.differ[row, column])
        text = p_text(test.pairwise[row, column]) + " *" * differs
        return Cell("" if row == column else text, bold=differs)

    correction = {
        "none": "The sign test stands in for Friedman's, which needs three methods.",
        "Holm": "Pairs are tested on their mean ranks with Holm's correction, since "
        f"Bergmann-Hommel's is too slow beyond {MAX_BERGMANN_HOMMEL_METHODS} methods.",
    }.get(test.correction, "Pairs are tested on their mean ranks, corrected by Bergmann-Hommel.")
    return Table(
        name="ranks",
        title="Mean ranks, and the p-value of each pair",
        header=["Method", "Mean rank", *(grid.methods[index] for index in order)],
        rows=[
            [Cell(grid.methods[row]), Cell(f"{test.mean_ranks[row]:.2f}")]
            + [pair(row, column) for column in order]
            for row in order
        ],
        records=[
            {"method": grid.methods[first], "mean_rank": float(test.mean_ranks[first])}
            | {"other": grid.methods[second], "other_mean_rank": float(test.mean_ranks[second])}
            | {"p": float(test.pairwise[first, second]), "correction": test.correction}
            | {"overall_p": test.p_value, "significant": bool(test.differ[first, second])}
            for first, second in combinations(order, 2)
        ],
        notes=[
            "On each instance, methods rank by their share of infeasible runs, then by mean cost.",
            correction,
            "The mark * means that both the pair's test and the overall one are significant at 5%.",
        ],
    )


def paired_differences(runs: Runs, baseline: Runs) -> list[float]:
    """Return, for each seed on which both are feasible, the per cent above the baseline.

    Per cent are of the baseline's mean cost, so there are none if that is 0.
    """
    costs, base, unit = runs.costs, baseline.costs, abs(baseline.mean or 0)
    return [100 * (costs[seed] - base[seed]) / unit for seed in costs if seed in base and unit]


def _best_method(grid: Grid) -> str | None:
    """Return the method of lowest mean rank; without a shared instance there is none."""
    if not (places := np.array(_places(grid))).size:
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
