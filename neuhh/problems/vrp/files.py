"""Instance files: VRPLIB, Solomon's layout, and a CSV of stops."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from neuhh.errors import InputError
from neuhh.problems.formats.blame import blaming
from neuhh.problems.formats.limits import MAX_MAGNITUDE
from neuhh.problems.formats.numbers import plain_numbers
from neuhh.problems.formats.tsplib import Document, is_tsplib
from neuhh.problems.geometry.distances import Distances
from neuhh.problems.geometry.places import tsplib_distances
from neuhh.problems.geometry.rules import rule_named
from neuhh.problems.options import ReadOptions
from neuhh.problems.vrp.model import VRP
from neuhh.problems.vrp.stop_table import table_fields
from neuhh.search.arrays import Reals

_VRPLIB_TYPES = ("CVRP", "VRP", "ACVRP", "VRPTW", "CVRPTW")
_VRPLIB_ENTRIES = (
    *("CAPACITY", "VEHICLES", "VEHICLES_FIXED_COST", "SERVICE_TIME"),
    *("DEMAND_SECTION", "DEPOT_SECTION", "TIME_WINDOW_SECTION", "SERVICE_TIME_SECTION"),
)
_SOLOMON_FLEET = re.compile(r"^[ \t]*(VEHICLE[ \t]+)?NUMBER[ \t]+CAPACITY[ \t]*$", re.I | re.M)
_SOLOMON_WIDTH = 7
_PER_NODE = ("demands", "time_windows", "service_times", "names", "labels")


def _is_solomon(text: str) -> bool:
    """Return True if the text has the fleet heading of Solomon's layout."""
    return _SOLOMON_FLEET.search(text) is not None


def read(path: Path, text: str, options: ReadOptions) -> VRP:
    """Return the instance in a file's text, whichever of the three formats it has."""
    with blaming(path):
        options.allow_only("vrp", "cut", "rounding", "vehicle_cost", "vehicles", "capacity")
        fields = _fields(text, options.rounding)
        for name in "capacity", "vehicles", "vehicle_cost":
            if (value := getattr(options, name)) is not None:
                fields[name] = None if value == "unlimited" else value
        if options.cut is not None:
            _cut(fields, options.cut)
        return VRP(**fields, name=path.stem)


def _fields(text: str, rounding: str | None) -> dict[str, Any]:
    if _is_solomon(text):
        return _solomon_fields(text, rounding)
    return (_vrplib_fields if is_tsplib(text) else table_fields)(text, rounding)


def _cut(fields: dict[str, Any], customers: int) -> None:
    size, depot = fields["coords"].size, fields["depot"]
    if not 1 <= customers < size:
        raise InputError(f"--cut must be from 1 to the {size - 1} customers, not {customers}")
    kept = sorted([depot, *np.delete(np.arange(size), depot)[:customers].tolist()])
    fields["coords"], fields["depot"] = fields["coords"].subset(kept), kept.index(depot)
    for name in _PER_NODE:
        if isinstance(fields.get(name), list | np.ndarray):
            fields[name] = [fields[name][node] for node in kept]


def _vrplib_fields(text: str, rounding: str | None) -> dict[str, Any]:
    document = Document(text)
    depots = document.node_list("DEPOT_SECTION") if "DEPOT_SECTION" in document else [0]
    if len(depots) > 1:
        raise InputError(f"multiple depots ({len(depots)}) are not supported")
    if not depots:
        raise InputError("DEPOT_SECTION names no depot")
    if "DISTANCE" in document:
        raise InputError("DISTANCE, a limit on route length, is not supported")
    document.allow_only(*_VRPLIB_ENTRIES)
    if (kind := document.word("TYPE", "CVRP")) not in _VRPLIB_TYPES:
        raise InputError(
            f"TYPE {kind[:40]} is not supported; neuhh reads {', '.join(_VRPLIB_TYPES)}"
        )
    timed = "TIME_WINDOW_SECTION" in document or kind.endswith("TW")
    fields: dict[str, Any] = {
        "coords": tsplib_distances(document, rounding or ("exact" if timed else "file")),
        "depot": depots[0],
        "labels": [f"node {node}" for node in document.node_ids.tolist()],
    }
    if "DEMAND_SECTION" in document or "CAPACITY" in document or not timed:
        fields["demands"] = document.node_values("DEMAND_SECTION", 1)[:, 0]
    if timed:
        fields["time_windows"] = document.node_values("TIME_WINDOW_SECTION", 2)
    keywords = {"CAPACITY": "capacity", "VEHICLES": "vehicles", "SERVICE_TIME": "service_times"}
    for keyword, name in (keywords | {"VEHICLES_FIXED_COST": "vehicle_cost"}).items():
        if keyword in document:
            fields[name] = document.number(keyword)
    if "SERVICE_TIME_SECTION" in document:
        if "SERVICE_TIME" in document:
            raise InputError("give SERVICE_TIME or SERVICE_TIME_SECTION, not both")
        fields["service_times"] = document.node_values("SERVICE_TIME_SECTION", 1)[:, 0]
    return fields


def _solomon_fields(text: str, rounding: str | None) -> dict[str, Any]:
    lines = text.split("\n")
    heading = next(at for at, line in enumerate(lines, 1) if _is_solomon(line))
    rows: list[list[float]] = []
    for at, line in enumerate(lines[heading:], heading + 1):
        words = line.split()
        if not words or words[0].upper().startswith(("CUST", "#", "EOF")):
            continue
        wanted = _SOLOMON_WIDTH if rows else 2
        if len(words) != wanted:
            what = "number, x, y, demand, ready, due, service" if rows else "vehicles, capacity"
            more = "; pickups and other extra columns are not supported" * (len(words) > wanted)
            raise InputError(
                f"line {at}: expected {wanted} values ({what}), found {len(words)}{more}"
            )
        rows.append(plain_numbers(words, at, "value"))
    if len(rows) < 2:
        raise InputError("no customers follow the NUMBER and CAPACITY heading")
    (vehicles, capacity), table = rows[0], np.array(rows[1:])
    numbers, counts = np.unique(table[:, 0], return_counts=True)
    if counts.max() > 1:
        raise InputError(f"customer {numbers[counts.argmax()]:g} is listed twice")
    return {
        "coords": Distances(table[:, 1:3], rounding=rounding or "exact"),
        "depot": int(table[:, 0].argmin()),
        "demands": table[:, 3],
        "time_windows": table[:, 4:6],
        "service_times": table[:, 6],
        "capacity": capacity,
        "vehicles": vehicles,
        "labels": [f"customer {number:g}" for number in table[:, 0]],
    }


def _exact(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _section(name: str, values: Reals, numbered: bool = True) -> list[str]:
    rows = (" ".join(map(_exact, row)) for row in values.reshape(len(values), -1))
    return [name, *(f"{node} {row}" if numbered else row for node, row in enumerate(rows, 1))]


def format_instance(problem: VRP) -> tuple[str, str]:
    """Return a suffix and VRPLIB text that `read` turns into the same numbers."""
    instance, distances = problem.instance, problem.instance.distances
    lines = [f"NAME : {problem.name}", f"TYPE : {'VRPTW' if instance.timed else 'CVRP'}"]
    lines.append(f"DIMENSION : {instance.size}")
    capacity = instance.capacity if math.isfinite(instance.capacity) else 1
    keywords = {"VEHICLES": instance.vehicles, "VEHICLES_FIXED_COST": instance.vehicle_cost}
    lines.append(f"CAPACITY : {_exact(capacity)}")
    lines += [f"{keyword} : {_exact(value)}" for keyword, value in keywords.items() if value]
    plain_rule = rule_named("EUC_2D", "exact" if instance.timed else "file")
    if (
        distances.rule == plain_rule
        and distances.coords is not None
        and distances.coords.shape[1] == 2
    ):
        lines += ["EDGE_WEIGHT_TYPE : EUC_2D", *_section("NODE_COORD_SECTION", distances.coords)]
    else:
        lines += ["EDGE_WEIGHT_TYPE : EXPLICIT", "EDGE_WEIGHT_FORMAT : FULL_MATRIX"]
        lines += _section("EDGE_WEIGHT_SECTION", distances.full(), numbered=False)
    lines += _section("DEMAND_SECTION", instance.demands)
    if instance.timed:
        windows = np.column_stack([instance.ready, np.minimum(instance.due, MAX_MAGNITUDE)])
        lines += _section("TIME_WINDOW_SECTION", windows)
    if instance.service.any():
        lines += _section("SERVICE_TIME_SECTION", instance.service)
    return ".vrp", "\n".join([*lines, "DEPOT_SECTION", str(instance.depot + 1), "-1", "EOF", ""])
