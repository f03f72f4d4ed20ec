"""The table of mean costs, marked by the tests on each instance."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from neuhh.study.digits import decimals, p_text
from neuhh.study.grid import Grid, Runs
from neuhh.study.statistics import compare_samples
from neuhh.study.tables import Cell, Table
from neuhh.text import counted

_MARKS = {"best": " *", "tied": " ="}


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
