"""`train`: evolves a controller, generation by generation, and validates the result."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from neuhh.errors import InputError
from neuhh.policies.controller.controller import Controller, load_controller
from neuhh.policies.decoder import as_setting
from neuhh.search.budget import Budget
from neuhh.search.engine import choose_pool
from neuhh.search.problem import Problem
from neuhh.storage import PathLike
from neuhh.study.comparison import Instances, as_problems
from neuhh.study.fingerprint import digest, fingerprint
from neuhh.study.jobs import Workers
from neuhh.training.checkpoint import Checkpoint, load_checkpoint
from neuhh.training.evolution import first_generation, networks, next_generation
from neuhh.training.genome import mean_links
from neuhh.training.racing import ROUNDS, Track, heat_count, race, trials
from neuhh.training.settings import Settings, default_run_time
from neuhh.training.validation import validate
from neuhh.training.wiring import input_ranges, plan_wiring

DEFAULT_SECONDS = 120.0
_EVOLUTION_SHARE = 0.75  # the rest of the time goes to validation
_LEADER_SHARE = 0.3
_AVERAGED_SHARE, _MOST_AVERAGED = 0.4, 100  # of the generations


class Status(NamedTuple):
    """How a training is getting on."""

    share_done: float
    generation: int  # how many are finished
    leader: float | None  # the last leaders' per cent above the starting point
    validating: bool


def _starting_point(
    problems: Sequence[Problem], pool_name: str | None, init: Controller | PathLike | None
) -> Controller:
    first = problems[0]
    if init is not None:
        start = init if isinstance(init, Controller) else load_controller(init)
    else:
        pool = first.pool(pool_name or "strong")
        for other in problems:
            if other.kind != first.kind or other.pool(pool.name).static != pool.static:
                raise InputError(
                    f"{first.name} is {first.default_controller.upper()} and {other.name} is "
                    f"{other.default_controller.upper()}; train a controller for each"
                )
        table = {name: as_setting(value) for name, value in pool.static.items()}
        start = Controller(
            problem=first.kind, pool=pool.name, links=[], table=table, inputs=[], outputs=[]
        )
    for problem in problems:
        choose_pool(problem, start, pool_name)
    return start


def _begin(
    problems: Sequence[Problem], settings: Settings, start: Controller, identity: dict[str, Any]
) -> Checkpoint:
    ranges = input_ranges(problems, settings.run_lengths, start.ranges)
    wiring = plan_wiring(start, problems[0].pool(settings.pool), ranges, settings.inputs)
    links = wiring.to_genome(start.links)
    evolution = first_generation(wiring, settings.population, links, settings.seed)
    return Checkpoint(identity, start, ranges, wiring, evolution)


def _advance(state: Checkpoint, track: Track, settings: Settings, instances: int) -> None:
    """Race a generation, and breed the next."""
    generation, genomes = len(state.curve), networks(state.evolution, state.wiring)
    heats = heat_count(instances, len(genomes))
    # Each pass through the instances starts one further on, so all get a turn in every round.
    done = generation * ROUNDS * heats
    stream = trials(
        instances, settings.run_lengths, done + done // instances, settings.seed, generation
    )
    standings = race(track, list(map(state.controller, genomes)), state.start, stream, heats)
    fitness = [-float(standings.order.index(index)) for index in range(len(genomes))]
    leaders = standings.order[: round(len(genomes) * _LEADER_SHARE)]
    state.leaders = [mean_links([genomes[at] for at in leaders]), *state.leaders][:_MOST_AVERAGED]
    state.curve.append((standings.median, standings.leader))
    state.evolution = next_generation(state.evolution, state.wiring, fitness, settings.seed)
    state.seconds_run = track.seconds_run


def _finalists(state: Checkpoint) -> list[Controller]:
    """Return the mean of the recent leaders, in which their luck cancels; then half of it.

    What suits short runs can overshoot on long ones, where half the step may still gain.
    """
    mean = mean_links(state.leaders[: math.ceil(len(state.curve) * _AVERAGED_SHARE)])
    half = mean_links([mean, state.wiring.to_genome(state.start.links)])
    return [state.controller(mean), state.controller(half)]


def train(
    instances: Instances,
    *,
    time: float | None = None,
    generations: int | None = None,
    solve_time: float = 2.0,
    run_time: float | None = None,
    pool: str | None = None,
    seed: int = 1,
    population: int = 48,
    inputs: Sequence[str] | None = None,
    init: Controller | PathLike | None = None,
    checkpoint: PathLike | None = None,
    resume: bool = False,
    force: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[Status], None] | None = None,
) -> Controller:
    """Evolve a controller for `time` seconds (by default 120) or for `generations`.

    The same seed and generations give the same controller, on any number of workers. `checkpoint`
    is written after each generation; with `resume` the training goes on from it, and what it had
    spent counts; with `force` it is replaced.
    `controller.training["verdict"]` says how the result compares with `static`.
    """
    if time is not None and generations is not None:
        raise InputError("give either a time or a number of generations, not both")
    if generations is not None and generations < 1:
        raise InputError(f"generations must be 1 or more, not {generations}")
    seconds = Budget(DEFAULT_SECONDS if time is None else time).seconds
    problems = as_problems(instances)
    start = _starting_point(problems, pool, init)
    settings = Settings(
        seed=seed,
        pool=start.pool,
        population=population,
        solve_time=float(solve_time),
        run_time=default_run_time(problems, solve_time) if run_time is None else float(run_time),
        inputs=None if inputs is None else ",".join(inputs),
    )
    identity = asdict(settings) | {
        "instance data": digest([fingerprint(problem) for problem in problems]),
        "starting data": None if init is None else digest(start.settings()),
    }
    if resume:
        if checkpoint is None:
            raise InputError("there is no checkpoint to resume from")
        state = load_checkpoint(checkpoint, identity)
    elif checkpoint is not None and Path(checkpoint).exists() and not force:
        raise InputError(f"{checkpoint} exists; resume from it, or force a new start")
    else:
        state = _begin(problems, settings, start, identity)

    validating, began = False, monotonic() - state.seconds

    def report(*_: float) -> None:
        done = len(state.curve)
        share = (monotonic() - began) / seconds
        if generations:
            planned = state.seconds_run / max(done, 1) * max(generations, done) / _EVOLUTION_SHARE
            share = track.seconds_run / planned if done else 0.0
        if progress:
            progress(
                Status(min(share, 1.0), done, state.curve[-1][1] if done else None, validating)
            )

    def goes_on() -> bool:
        done = len(state.curve)
        if generations or not done:
            return done < (generations or 1)
        return state.seconds * (1 + 0.5 / done) < seconds * _EVOLUTION_SHARE

    with Workers(problems, jobs, scheduler) as workers:
        track = Track(workers, start.pool, report, state.seconds_run)
        while goes_on():
            _advance(state, track, settings, len(problems))
            state.seconds = monotonic() - began
            if checkpoint is not None:
                state.save(checkpoint)
        validating = True
        allowance = state.seconds_run * (1 / _EVOLUTION_SHARE - 1)
        champion, verdict = validate(
            track, _finalists(state), state.start, settings, len(problems), allowance
        )

    record = {
        "instances": [problem.name for problem in problems],
        "settings": asdict(settings) | {"init": None if init is None else start.name},
        "generations": len(state.curve),
        "curve": state.curve,
        "verdict": verdict,
    }
    return replace(champion, training=record, name="controller")
