"""`neuhh solve`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from neuhh.errors import InputError, unknown_name

from . import options
from .output import INFEASIBLE, check_writable, progress_bar, say
from .summary import print_summary

if TYPE_CHECKING:
    from neuhh.search.policy import Policy
    from neuhh.search.problem import Problem
    from neuhh.search.result import Result

_SELECTORS = ("static", "random", "dmab", "frrmab", "dqn")
_JSON_FIELDS = (
    *("instance", "problem", "method", "seed", "cost", "best_known", "gap", "rounding"),
    *("seconds", "effort", "solution"),
)
_PICTURE_SUFFIXES = (".png", ".pdf")


def _selectors(names: list[str], assignments: tuple[str, ...]) -> list["Policy"]:
    from neuhh.policies.selectors import SELECTORS
    from neuhh.policies.static import Static

    constants: dict[str, dict[str, Any]] = {name: {} for name in names if name != "static"}
    for assignment in assignments:
        target, _, value = assignment.partition("=")
        selector, _, constant = target.partition(".")
        if selector not in constants:
            raise InputError(f"--set {assignment}: {selector!r} is not among this run's selectors")
        if constant == "name":
            raise unknown_name("constant", constant, SELECTORS[selector].constants)
        try:
            constants[selector][constant] = float(value)
        except ValueError:
            raise InputError(f"--set {assignment}: write SELECTOR.CONSTANT=NUMBER") from None
    return [Static() if name == "static" else SELECTORS[name](**constants[name]) for name in names]


def _check_outputs(
    problems: list["Problem"], out: Path | None, plot: Path | None, force: bool
) -> None:
    if (out or plot) and len(problems) > 1:
        raise InputError("--out and --plot take one instance; use --results for several")
    check_writable(out, force, problems[0].solution_suffixes)
    check_writable(plot, force, _PICTURE_SUFFIXES)
    if plot and (reason := problems[0].why_no_picture()):
        raise InputError(f"--plot: {reason}")


def _json_line(result: "Result") -> str:
    fields = {name: getattr(result, name) for name in _JSON_FIELDS}
    if not result.feasible:
        fields |= {"cost": None, "solution": None, "violations": result.violations}
    return json.dumps(fields)


def _save_best(problem: "Problem", best: "Result", out: Path | None, plot: Path | None) -> None:
    from neuhh.storage import write_whole

    if out:
        write_whole(out, problem.format_solution(best.solution, out.suffix.lower()))
        say(f"Wrote {out}")
    if plot:
        from neuhh.study.pictures import save_solution_picture

        save_solution_picture(problem, best, plot)
        say(f"Wrote {plot}")


def _report_infeasible(results: list["Result"]) -> bool:
    """Name what is violated on each instance that no run solved; return whether there is one."""
    solved = {result.instance for result in results if result.feasible}
    unsolved = {result.instance: result for result in results if result.instance not in solved}
    for name, result in unsolved.items():
        say(f"Error: no feasible solution of {name} was found: {'; '.join(result.violations[:3])}")
    return bool(unsolved)


@click.command("solve")
@click.option(
    "--controller", "controllers", multiple=True, metavar="FILE", help="A path or shipped name."
)
@click.option("--selector", "selectors", multiple=True, type=click.Choice(_SELECTORS))
@click.option(
    "--set", "assignments", multiple=True, metavar="dmab.scale=2", help="A selector's constant."
)
@options.budget
@click.option("--target", type=float, metavar="COST", help="Stop on reaching this cost.")
@click.option("--runs", type=int, help="Seeds for each method and instance.  [default: 1]")
@options.seed
@options.pool
@click.option("--initial", type=options.PATH, help="Start from this solution; never end worse.")
@click.option("--out", type=options.PATH, help="Write the best solution (.sln, .tour, .sol, .csv).")
@click.option("--plot", type=options.PATH, help="Draw the best solution (.png, .pdf).")
@click.option("--results", type=options.PATH, help="Save each run in this folder; resumable.")
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each run.")
@options.force
@options.workers
@options.instances
def command(
    problems: list["Problem"],
    controllers: tuple[str, ...],
    selectors: tuple[str, ...],
    assignments: tuple[str, ...],
    initial: Path | None,
    out: Path | None,
    plot: Path | None,
    as_json: bool,
    force: bool,
    **plan: Any,
) -> None:
    """Solve instances, with one method or several side by side.

    By default a run lasts 2 s on a QAP and 10 s on a routing problem. It uses the shipped
    controller for that problem, or `static` on a TSP of more than 20,000 cities.
    --controller and --selector can be repeated. With a controller and no instance, it is compared
    with the selectors on instances that it has not seen.
    """
    from neuhh.policies.controller.controller import load_controller
    from neuhh.study import showcase
    from neuhh.study.comparison import compare
    from neuhh.study.jobs import Interrupted

    loaded = [load_controller(source) for source in controllers]
    if not problems:
        if not loaded:
            raise InputError("name an instance (see `neuhh instances`), or give a --controller")
        problems, selectors = showcase.unseen_instances(loaded), selectors or showcase.RIVALS
        plan["runs"] = showcase.RUNS if plan["runs"] is None else plan["runs"]
        if plan["time"] is None and plan["effort"] is None:
            plan["time"] = showcase.SECONDS
    plan["runs"] = 1 if plan["runs"] is None else plan["runs"]
    methods = [*loaded, *_selectors(list(dict.fromkeys(selectors)), assignments)]
    _check_outputs(problems, out, plot, force)
    start = problems[0].read_solution(initial).solution if initial else None

    interruption = None
    try:
        with progress_bar("Searching") as update:
            results = compare(problems, methods, initial=start, progress=update, **plan)
    except Interrupted as stopped:
        results, interruption = stopped.results, stopped

    for note in showcase.unfamiliar_notes(loaded, problems):
        say(note)
    best = min((run for run in results if run.feasible), key=lambda run: run.cost, default=None)
    try:
        if best:
            _save_best(problems[0], best, out, plot)
    finally:  # a full disk must not cost the result too
        if as_json:
            click.echo("".join(_json_line(result) + "\n" for result in results), nl=False)
        elif results:
            print_summary(problems, results, show_solution=out is None)
    if interruption:
        raise interruption
    if _report_infeasible(results):
        sys.exit(INFEASIBLE)
