"""The methods' ranks across instances, and what the tests on them show."""

from itertools import combinations

import numpy as np

from neuhh.study.corrections import MAX_BERGMANN_HOMMEL_METHODS
from neuhh.study.digits import p_statement, p_text
from neuhh.study.grid import Grid
from neuhh.study.statistics import ALPHA, RankTest, compare_ranks
from neuhh.study.tables import Cell, Table
from neuhh.text import counted


def orders(grid: Grid) -> list[list[int]]:
    """Return the methods' order on each instance that has runs of them all."""
    complete = [cells for cells in map(grid.on, grid.instances) if len(cells) == len(grid.methods)]
    standings = [[runs.standing for runs in cells.values()] for cells in complete]
    return [[sorted(row).index(standing) for standing in row] for row in standings]


def rank_test(grid: Grid) -> RankTest | None:
    """Return the test across instances, or None without two methods and two shared instances."""
    places = orders(grid)
    return compare_ranks(np.array(places)) if len(places) > 1 and len(grid.methods) > 1 else None


def rank_statement(grid: Grid, test: RankTest | None) -> str:
    """Return what the test across instances shows, in a sentence or two."""
    if len(grid.methods) < 2:
        return "There is only one method, so nothing is compared."
    if test is None:
        return "No test across instances: it needs two instances with runs of every method."
    used = len(orders(grid))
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
