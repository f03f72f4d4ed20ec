"""The report on a comparison: which method is better, and whether the difference is real."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from neuhh.search.result import Result
from neuhh.storage import PathLike
from neuhh.study.cost_table import cost_table
from neuhh.study.difference_table import difference_table
from neuhh.study.document import Document
from neuhh.study.figures import instance_plots, operator_plots, rank_plot
from neuhh.study.grid import Grid
from neuhh.study.rank_table import rank_statement, rank_table, rank_test
from neuhh.study.results import Study, load_results
from neuhh.text import counted


class Report(Document):
    """Its tables are `costs` and, where the runs allow them, `differences` and `ranks`."""

    stem = "report"


def report(
    results: PathLike | Iterable[Result], out: PathLike | None = None, *, force: bool = False
) -> Report:
    """Return the report on a results folder or a list of runs, and save it in `out` if given."""
    Report.check_folder(out, force)
    study = load_results(results) if isinstance(results, str | os.PathLike) else Study([*results])
    grid = Grid(study.results)
    test = rank_test(grid)
    tables = [cost_table(grid), difference_table(grid), test and rank_table(grid, test)]
    plots = [] if test is None else [rank_plot(grid.methods, test)]
    plots += instance_plots(grid, by_effort=study.settings.get("effort") is not None)
    methods, instances = len(grid.methods), len(grid.instances)
    document = Report(
        title=f"{counted(methods, 'method')} on {counted(instances, 'instance')}",
        statements=[rank_statement(grid, test)],
        tables=[table for table in tables if table],
        plots=plots + operator_plots(grid),
        facts=study_facts(study),
    )
    if out is not None:
        document.save(out, force)
    return document


def listed(settings: Mapping[str, Any]) -> str:
    """Return the settings that have a value, on one line."""
    return ", ".join(f"{name} {value}" for name, value in settings.items() if value is not None)


def study_facts(study: Study) -> dict[str, str]:
    """Return what is known of how a study's runs were made."""
    facts = {
        "Runs": f"{len(study.results):,}",
        "Settings": listed(study.settings),
        **{f"Method {name}": listed(settings) for name, settings in study.methods.items()},
        "neuhh": study.version,
        "Machines": "; ".join(map(listed, study.machines)),
    }
    return {name: fact for name, fact in facts.items() if fact}
