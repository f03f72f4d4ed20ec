"""What a transfer matrix shows: its cells, its averages by class and the test of those."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from neuhh.search.arrays import Reals
from neuhh.study.digits import decimals, p_statement
from neuhh.study.grid import Grid, Runs
from neuhh.study.intervals import Estimate, mean_of_groups
from neuhh.study.statistics import ALPHA, ClassTest, compare_classes
from neuhh.study.tables import Cell, Table
from neuhh.text import counted


class Row(NamedTuple):
    """One controller, or the repeated trainings on one instance."""

    name: str
    methods: Sequence[str]
    trained_on: set[str]
    family: str | None  # None unless all that it was trained on is of one class


_STATIC = Row("static", ["static"], set(), None)


class Matrix:
    """Rows by instances, with `static` as the last row."""

    def __init__(self, grid: Grid, rows: Sequence[Row], classes: Mapping[str, str]) -> None:
        self.rows, self.classes = [*rows, _STATIC], classes
        self.trained = np.array([[name in row.trained_on for name in classes] for row in self.rows])
        cells = [[[grid[name, m] for m in row.methods] for row in self.rows] for name in classes]
        pooled = [[_pooled(team) for team in column] for column in cells]
        self._runs = list(zip(*pooled, strict=True))
        standings = [[runs.standing for runs in column] for column in pooled]
        self._places = np.array([[sorted(c).index(each) for each in c] for c in standings]).T
        best = [min(column, key=lambda runs: runs.standing).mean for column in pooled]
        # Per cent above the column's best: a value for each training, or with one for each run.
        self._values = [
            [_per_cent(column[at], unit) for column, unit in zip(cells, best, strict=True)]
            for at in range(len(self.rows))
        ]

    def estimate(self, row: int, column: int) -> Estimate | None:
        """Return a cell's per cent above its column's best; None without a cost or a unit."""
        values = self._values[row][column]
        return mean_of_groups([values]) if values else None

    def scaled_ranks(self, left_out: Reals | bool = False) -> Reals:
        """Return each cell's rank in its column from 0 (best) to 1; NaN where it is left out."""
        ranks = rankdata(np.where(left_out, np.nan, self._places), axis=0, nan_policy="omit")
        ranked = np.sum(~np.isnan(ranks), axis=0)
        return (ranks - 1) / np.where(ranked > 1, ranked - 1, np.nan)

    def class_test(self) -> ClassTest | None:
        """Test the controllers that have a class, away from the instances they were trained on."""
        classless = np.array([row.family is None for row in self.rows])
        if classless.all():
            return None
        scores = self.scaled_ranks(self.trained | classless[:, None])[~classless]
        families = [row.family for row in self.rows if row.family is not None]
        return compare_classes(scores, families, list(self.classes.values()))

    def statement(self, test: ClassTest | None) -> str:
        """Return what the test of classes shows."""
        if test is None:
            return (
                "No test of whether training on the same class helps: it needs controllers of two "
                "classes, and instances of those classes that they were not trained on."
            )
        found = (
            f"On unseen instances, controllers have a mean scaled rank of {test.own:.2f} in their "
            f"own class and {test.others:.2f} in the others (0 is best, 1 worst)."
        )
        p_value = f"(permutation test, {p_statement(test.p_value)})"
        if test.p_value < ALPHA:
            return f"{found} Training on the same class helps {p_value}."
        chance = f"{found} This does not show that training on the same class helps {p_value}."
        if test.smallest_p < ALPHA:
            return chance
        return (
            f"{chance} So few rows cannot: their smallest possible p is {test.smallest_p:.2g}. "
            "Give more controllers, or use --train on more instances."
        )

    def tables(self) -> list[Table]:
        """Return the table of cells and, with several classes, that of their averages."""
        return [self._cell_table(), *([self._class_table()] * (len({*self.classes.values()}) > 1))]

    def _cell_table(self) -> Table:
        rows, records, ranks = [], [], self.scaled_ranks()
        columns = range(len(self.classes))
        estimates = [[self.estimate(at, each) for each in columns] for at in range(len(self.rows))]
        places = _places(estimates)
        for at, row in enumerate(self.rows):
            cells = [Cell(row.name)]
            for column, (instance, family) in enumerate(self.classes.items()):
                runs, trained = self._runs[at][column], bool(self.trained[at, column])
                text = _text(estimates[at][column], places) + " t" * trained
                failures = f" [{runs.failures} infeasible]" if runs.failures else ""
                cells.append(Cell(text + failures, shaded=trained))
                mean, margin = estimates[at][column] or (None, None)
                records.append(
                    {"controller": row.name, "controller_class": row.family, "instance": instance}
                    | {"instance_class": family, "trained_on": trained, "runs": len(runs)}
                    | {"infeasible": runs.failures, "mean_cost": runs.mean, "above_best": mean}
                    | {"margin": margin, "scaled_rank": float(ranks[at, column])}
                )
            rows.append(cells)
        repeats, runs_each = len(self.rows[0].methods), len(self._runs[-1][0])
        over = f"{counted(runs_each, 'run')}"
        if repeats > 1:
            over = f"{repeats} trainings of {over} each (for static, over its runs)"
        return Table(
            name="matrix",
            title="Mean cost, in per cent above the best of each column",
            header=["Controller", *self.classes],
            rows=rows,
            records=records,
            notes=[
                f"After ± is half the 95% interval of the cell's mean over {over}; equal values "
                "give none. The mark t is on the instances that a controller was trained on."
            ],
        )

    def _class_table(self) -> Table:
        families = list(dict.fromkeys(self.classes.values()))
        groups: dict[tuple[str, bool], list[int]] = {}
        for at, row in enumerate(self.rows):
            groups.setdefault((row.family or row.name, row.family is None), []).append(at)
        names = [name for name, _ in groups]
        estimates = [[self._average(rows, each) for each in families] for rows in groups.values()]
        places = _places(estimates)
        return Table(
            name="classes",
            title="The same by class, on unseen instances only",
            header=["Trained on", *families],
            rows=[
                [Cell(name), *(Cell(_text(each, places)) for each in row)]
                for name, row in zip(names, estimates, strict=True)
            ],
            records=[
                {"trained_on": name, "tested_on": family}
                | dict(zip(("above_best", "margin"), each or (None, None), strict=True))
                for name, row in zip(names, estimates, strict=True)
                for family, each in zip(families, row, strict=True)
            ],
            notes=[
                "Intervals are over the controllers of the class; with only one, they are over "
                "its runs and say nothing of how another training would do."
            ],
        )

    def _average(self, rows: Sequence[int], family: str) -> Estimate | None:
        """Average a block, with each training as one value: its cells share its luck."""
        columns = [at for at, each in enumerate(self.classes.values()) if each == family]
        blocks = {
            row: cells
            for row in rows
            if (
                cells := [
                    self._values[row][at]
                    for at in columns
                    if self._values[row][at] and not self.trained[row, at]
                ]
            )
        }
        trainings = []
        for row, cells in blocks.items():
            if len(self.rows[row].methods) == 1:
                trainings.append(fmean(map(fmean, cells)))
            else:
                trainings += [fmean(values) for values in zip(*cells, strict=False)]
        if len(trainings) == 1:
            return mean_of_groups(*blocks.values())
        return mean_of_groups([trainings]) if trainings else None


def _pooled(team: Sequence[Runs]) -> Runs:
    return Runs(dict(enumerate(run for runs in team for run in runs.by_seed.values())))


def _per_cent(team: Sequence[Runs], best: float | None) -> list[float]:
    costs = list(team[0].costs.values()) if len(team) == 1 else [runs.mean for runs in team]
    return [100 * (cost - best) / abs(best) for cost in costs if cost is not None] if best else []


def _places(estimates: Sequence[Sequence[Estimate | None]]) -> int:
    return decimals((each.mean for row in estimates for each in row if each), least=2)


def _text(estimate: Estimate | None, places: int) -> str:
    if estimate is None:
        return "none"
    mean = f"{estimate.mean:z.{places}f}"
    return mean if estimate.margin is None else f"{mean} ± {estimate.margin:.{places}f}"
