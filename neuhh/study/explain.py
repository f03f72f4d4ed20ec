"""`explain`: how controllers were trained, how they are wired, and what they do over a run."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from neuhh.policies.controller.controller import Controller
from neuhh.policies.controller.network import HIDDEN, live_links
from neuhh.policies.static import Static
from neuhh.search.budget import EFFORT_PER_SECOND
from neuhh.search.result import Result
from neuhh.storage import PathLike
from neuhh.study.comparison import Instances, as_problems, compare
from neuhh.study.controllers import Controllers, as_controllers
from neuhh.study.cost_table import cost_table
from neuhh.study.document import Document
from neuhh.study.explain_behaviour import behaviour_plots, behaviour_table
from neuhh.study.explain_network import link_table, network_plot
from neuhh.study.grid import Grid
from neuhh.study.jobs import Progress
from neuhh.study.pictures import draw_learning_curve
from neuhh.study.plotting import Plot
from neuhh.study.report import study_facts
from neuhh.study.results import Study
from neuhh.study.showcase import unseen_instances
from neuhh.study.tables import Cell, Table

_EFFORT = 2 * EFFORT_PER_SECOND


class Explanation(Document):
    """Its tables are `training`, `links` (if there are any), `behaviour` and `costs`."""

    stem = "explanation"


def explain(
    controllers: Controllers,
    instances: Instances | None = None,
    *,
    time: float | None = None,
    effort: float | None = None,
    runs: int = 3,
    seed: int = 1,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: PathLike | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Explanation:
    """Describe controllers side by side, and watch them and `static` on the same instances.

    By default that is one instance that none was trained on, for about 2 s of effort a run.
    """
    Explanation.check_folder(out, force)
    loaded = as_controllers(controllers)
    problems = unseen_instances(loaded)[:1] if instances is None else as_problems(instances)
    effort = _EFFORT if time is None and effort is None else effort
    plan: dict[str, Any] = {"time": time, "effort": effort, "runs": runs, "seed": seed}
    found = compare(
        problems, [Static(), *loaded], jobs=jobs, scheduler=scheduler, progress=progress, **plan
    )
    by_method: dict[str, list[Result]] = {}
    for run in found:
        by_method.setdefault(run.method, []).append(run)
    pool, grid = problems[0].pool(loaded[0].pool), Grid(found)
    where = ", ".join(grid.instances)
    tables = [
        _training_table(loaded),
        link_table(loaded),
        behaviour_table(by_method, pool, where),
        cost_table(grid),
    ]
    document = Explanation(
        title=f"Controller{'s' * (len(loaded) > 1)} {', '.join(each.name for each in loaded)}",
        statements=[
            f"After the training of {each.name}: {each.training['verdict']}"
            for each in loaded
            if each.training["verdict"]
        ],
        tables=[table for table in tables if table.rows],
        plots=[
            *(network_plot(each, number) for number, each in enumerate(loaded, 1)),
            *behaviour_plots(by_method, pool, where),
            *(
                _learning_plot(each, number)
                for number, each in enumerate(loaded, 1)
                if each.training["curve"]
            ),
        ],
        facts=study_facts(Study(found, plan)),
    )
    if out is not None:
        document.save(out, force)
    return document


def _learning_plot(controller: Controller, number: int) -> Plot:
    caption = "Each point rests on one short run of each network, so only the trend counts."
    draw = partial(draw_learning_curve, controller)
    return Plot(f"learning-{number}", f"The training of {controller.name}", caption, draw)


def _description(controller: Controller) -> dict[str, Any]:
    links, training = live_links(controller.links), controller.training
    nodes = {name for link in links for name in (link.source, link.target)}
    return {
        "problem": controller.problem,
        "pool": controller.pool,
        "trained on": ", ".join(training["instances"]) or None,
        "generations": training["generations"],
        **{name.replace("_", " "): value for name, value in training["settings"].items()},
        "links": len(links),
        "inputs read": len(nodes & {*controller.inputs}),
        "hidden nodes": sum(name.startswith(HIDDEN) for name in nodes),
        "settings adjusted": len(nodes & {*controller.outputs}),
    }


def _training_table(controllers: Sequence[Controller]) -> Table:
    described = [_description(controller) for controller in controllers]
    names = {name: None for each in described for name, value in each.items() if value is not None}
    return Table(
        name="training",
        title="Training and size",
        header=["Controller", *(controller.name for controller in controllers)],
        rows=[
            [Cell(name), *(Cell("" if d.get(name) is None else str(d[name])) for d in described)]
            for name in names
        ],
        records=[
            {"controller": controller.name} | {name: each.get(name) for name in names}
            for controller, each in zip(controllers, described, strict=True)
        ],
        text_columns=1 + len(controllers),
    )
