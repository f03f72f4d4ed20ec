"""Finds an instance by path or name, and hands it to the reader of its problem."""

import os
import re
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from neuhh.errors import InputError, unknown_name
from neuhh.problems.catalogue import Entry, built_in, catalogue, entry_of_file, fetch
from neuhh.problems.formats.blame import blaming
from neuhh.problems.options import ROUNDINGS, ReadOptions
from neuhh.search.problem import Problem
from neuhh.storage import PathLike, read_text

_HEAD_CHARACTERS = 4096
_VRP_MARK = re.compile(r"^\s*(VEHICLE\s*$|CAPACITY\b|TYPE\s*:\s*\w*VRP)", re.I | re.M)
_TSP_MARK = re.compile(r"^\s*(DIMENSION|EDGE_WEIGHT_TYPE)\b", re.I | re.M)
_KIND_OF_SUFFIX = {".dat": "qap", ".qap": "qap", ".tsp": "tsp", ".atsp": "tsp", ".vrp": "vrp"}


def _files(kind: str) -> Any:
    # On demand, so that a run loads only its own problem.
    return import_module(f"neuhh.problems.{kind}.files")


def _kind(path: Path, text: str, options: ReadOptions) -> str:
    suffix, head = path.suffix.lower(), text[:_HEAD_CHARACTERS]
    if suffix not in (".csv", ".tsv"):
        if _VRP_MARK.search(head):
            return "vrp"
        if suffix in _KIND_OF_SUFFIX:
            return _KIND_OF_SUFFIX[suffix]
        if _TSP_MARK.search(head):
            return "tsp"
        if re.match(r"\s*\d+[ \t]*\n", head):
            return "qap"
    from neuhh.problems.vrp.stop_table import is_stop_table

    with blaming(path):
        return "vrp" if options.capacity is not None or is_stop_table(head) else "tsp"


def _locate(source: str) -> tuple[Path, Entry | None, bool]:
    """Return the file, its catalogue entry if it has one, and whether it was given by name."""
    path = Path(source)
    if os.path.isfile(path):  # noqa: PTH113 (`is_file` raises on an overlong name)
        return path, entry_of_file(path), False
    names = {name.casefold(): name for name in [*catalogue(), *built_in()]}
    if name := names.get(source.casefold()):
        entry = catalogue().get(name)
        return built_in().get(name) or fetch(catalogue()[name]), entry, True
    if os.path.isdir(path):  # noqa: PTH112
        raise InputError(f"{source}: a folder, not an instance file")
    if path.suffix or len(path.parts) > 1:
        hint = f"; did you mean the name {path.stem}?" if path.stem.casefold() in names else ""
        raise InputError(f"{source}: no such file{hint}")
    raise unknown_name("instance", source, names.values())


def read(
    source: PathLike | None = None,
    *,
    flows: PathLike | None = None,
    distances: PathLike | None = None,
    **options: Any,
) -> Problem:
    """Return the instance at a path, or of a built-in or catalogue name, tried in that order.

    `flows` and `distances` name two CSV matrices that make a QAP instead. The options are `cut`,
    `rounding`, `vehicle_cost`, `vehicles`, `capacity`, `open`, `start` and `end`.
    """
    shape = ReadOptions(**options)
    if shape.rounding is not None and shape.rounding not in ROUNDINGS:
        raise unknown_name("rounding", shape.rounding, ROUNDINGS)
    if source is None and flows is not None and distances is not None:
        return _files("qap").read_matrices(Path(flows), Path(distances), shape)
    if source is None or flows is not None or distances is not None:
        raise InputError("give either an instance, or both --flows and --distances")

    path, entry, by_name = _locate(os.fspath(source))
    if entry and by_name and shape.rounding is None:
        shape = replace(shape, rounding=entry.distance)
    text = read_text(path)
    problem: Problem = _files(_kind(path, text, shape)).read(path, text, shape)
    problem.name = path.stem
    whole = entry is not None and shape.cut == entry.size
    if shape.cut is not None and not whole:
        problem.name += f"-cut{shape.cut}"
    changes = replace(shape, rounding=None, cut=None if whole else shape.cut)
    same_objective = replace(changes, vehicle_cost=changes.vehicle_cost or None) == ReadOptions()
    if entry and same_objective and problem.rounding == entry.distance:
        problem.best_known = entry.best_known
    return problem


def as_problem(instance: Problem | PathLike) -> Problem:
    """Return the instance itself, or read it."""
    return instance if isinstance(instance, Problem) else read(instance)
