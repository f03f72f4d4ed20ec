"""A folder of saved runs, which a command can add to after any interruption."""

import hashlib
import json
import math
import os
import platform
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from neuhh import __version__
from neuhh.errors import InputError
from neuhh.problems.formats.table import format_table
from neuhh.search.result import Result
from neuhh.storage import PathLike, checked_format, read_text, write_whole

FORMAT_VERSION = 1
TRAININGS = "trainings"  # the subfolder in which a transfer matrix keeps its controllers
_STUDY, _RUNS, _TABLE, _LOCK = "study.json", "runs", "runs.csv", ".lock"
_STUDY_FORMAT, _RUN_FORMAT = "neuhh study", "neuhh run"
_DRAFTS = ".*.part"
_COLUMNS = (
    *("instance", "problem", "method", "seed", "feasible", "cost", "best_known", "gap"),
    *("rounding", "seconds", "effort"),
)


@dataclass(frozen=True)
class Study:
    """Runs, and what is known of how they were made."""

    results: list[Result]
    settings: dict[str, Any] = field(default_factory=dict)
    methods: dict[str, dict[str, Any]] = field(default_factory=dict)  # settings by name
    version: str = __version__
    machines: list[dict[str, Any]] = field(default_factory=list)


class ResultsFolder:
    """Creates or reopens a results folder, and keeps other commands out until it is closed.

    `instances` maps names to fingerprints and `methods` maps names to settings. A reopened folder
    accepts new names and seeds, but nothing that would change the meaning of a saved run.
    """

    def __init__(
        self,
        path: PathLike,
        settings: Mapping[str, Any],
        instances: Mapping[str, str],
        methods: Mapping[str, Mapping[str, Any]],
    ) -> None:
        self.path = Path(path)
        self._found: dict[tuple[str, str, int], Result] = {}
        wanted = {"settings": settings, "instances": instances, "methods": methods}
        # Through JSON and back, so that a tuple equals the list that it is saved as.
        self._wanted = json.loads(json.dumps({"neuhh": __version__, **wanted}))

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            try:
                refuse_foreign_folder(self.path)
                self.path.mkdir(parents=True, exist_ok=True)
                stack.enter_context(FileLock(self.path / _LOCK, timeout=0))
                self._open()
            except Timeout:
                raise InputError(f"{self.path}: another command is using this folder") from None
            except OSError as error:
                raise InputError(f"{self.path}: {error.strerror}") from error
            self._held = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._held.close()

    def get(self, instance: str, method: str, seed: int) -> Result | None:
        """Return the saved run, or None if it is still to be done."""
        return self._found.get((instance, method, seed))

    def add(self, result: Result) -> None:
        """Save a run. One that was interrupted, or is saved already, is left out."""
        file = self._file(result.instance, result.method, result.seed)
        if result.interrupted or file.exists():
            return
        # JSON has no infinity, which is the cost of a tour along a missing road.
        fields = vars(result) | {"cost": result.cost if math.isfinite(result.cost) else None}
        _write_record(file, _RUN_FORMAT, {"result": fields, "machine": _machine()})
        self._found[result.instance, result.method, result.seed] = result
        # The table is only a view: a row lost to a crash returns when the folder is reopened.
        with (self.path / _TABLE).open("ab") as table:
            table.write(format_table([_row(result)]).encode())

    def _file(self, instance: str, method: str, seed: int) -> Path:
        return self.path / _RUNS / f"{file_stem(instance, method, seed)}.json"

    def _open(self) -> None:
        study = dict(self._wanted)
        if (self.path / _STUDY).exists():
            saved = _read_study(self.path)
            if conflict := _conflict(saved, study):
                raise InputError(f"{self.path}: {conflict}; use another results folder")
            study |= {part: saved[part] | study[part] for part in ("instances", "methods")}
        _write_record(self.path / _STUDY, _STUDY_FORMAT, study, indent=2)
        (self.path / _RUNS).mkdir(exist_ok=True)
        for draft in (self.path / _RUNS).glob(_DRAFTS):
            draft.unlink()
        self._found = {(r.instance, r.method, r.seed): r for r, _ in _saved_runs(self.path)}
        rows = [_row(self._found[key]) for key in sorted(self._found)]
        write_whole(self.path / _TABLE, format_table([_COLUMNS, *rows]))


def file_stem(*parts: str | int) -> str:
    """Return a safe file name that no other parts give, also where letter case does not count."""
    digest = hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
    readable = "-".join(str(part)[:30] for part in parts)
    return re.sub(r"[^\w-]+", "_", f"{readable}-{digest}", flags=re.ASCII)


def refuse_foreign_folder(folder: Path) -> None:
    """Raise `InputError` if the folder holds anything but the work of an earlier study."""
    if (folder / _STUDY).exists():
        _read_study(folder)
    elif folder.is_file():
        raise InputError(f"{folder}: a file, not a results folder")
    elif folder.exists():
        for entry in folder.iterdir():
            if entry.name == TRAININGS and entry.is_dir():
                refuse_foreign_folder(entry)
            elif entry.name != _LOCK and not entry.match(_DRAFTS):
                raise InputError(f"{folder}: not empty, and not a results folder; name a new one")


def load_results(path: PathLike) -> Study:
    """Read a results folder, even one in use. Runs come by instance, method and seed."""
    folder = Path(path)
    if not (folder / _STUDY).is_file():
        raise InputError(f"{folder}: not a results folder; `neuhh solve --results` makes one")
    runs = list(_saved_runs(folder))
    study = _read_study(folder)
    instances, methods = (
        {name: place for place, name in enumerate(study[part])} for part in ("instances", "methods")
    )
    results, machines = [], []
    for result, machine in runs:
        if result.instance not in instances or result.method not in methods:
            raise InputError(
                f"{folder}: a run of {result.method!r} on {result.instance!r} is not part of "
                f"the study in {_STUDY}"
            )
        results.append(result)
        if machine not in machines:
            machines.append(machine)
    results.sort(key=lambda run: (instances[run.instance], methods[run.method], run.seed))
    return Study(results, study["settings"], study["methods"], study["neuhh"], machines)


def _saved_runs(folder: Path) -> Iterator[tuple[Result, dict[str, Any]]]:
    return map(_read_run, (folder / _RUNS).glob("*.json"))


def _row(result: Result) -> list[Any]:
    return [getattr(result, column) for column in _COLUMNS]


@cache
def _machine() -> dict[str, Any]:
    return {
        "system": platform.platform(),
        "cores": os.cpu_count(),
        "python": platform.python_version(),
    }


def _difference(saved: dict[str, Any], wanted: dict[str, Any]) -> str | None:
    for name in saved | wanted:
        if saved.get(name) != wanted.get(name):
            return f"{name} {saved.get(name)!r:.40}, not {wanted.get(name)!r:.40}"
    return None


def _conflict(saved: dict[str, Any], wanted: dict[str, Any]) -> str | None:
    """Return why new runs would not be comparable with the saved ones, if they would not."""
    if saved["neuhh"] != wanted["neuhh"]:
        return f"its runs were made by neuhh {saved['neuhh']}, not {wanted['neuhh']}"
    if difference := _difference(saved["settings"], wanted["settings"]):
        return f"its runs were made with {difference}"
    for name, fingerprint in wanted["instances"].items():
        if saved["instances"].get(name, fingerprint) != fingerprint:
            return f"its instance {name!r} had other data or options"
    for name, settings in wanted["methods"].items():
        if difference := _difference(saved["methods"].get(name, settings), settings):
            return f"its method {name!r} had {difference}"
    return None


def _write_record(file: Path, kind: str, fields: dict[str, Any], indent: int | None = None) -> None:
    record = {"format": kind, "version": FORMAT_VERSION, **fields}
    write_whole(file, json.dumps(record, indent=indent) + "\n")


def _read_record(file: Path, kind: str, parts: Mapping[str, type]) -> dict[str, Any]:
    try:
        record = json.loads(read_text(file))
    except json.JSONDecodeError as error:
        raise InputError(f"{file}: not a {kind}, or damaged ({error})") from error
    checked_format(record, file, kind, FORMAT_VERSION)
    for part, shape in parts.items():
        if not isinstance(record.get(part), shape):
            raise InputError(f"{file}: damaged: {part!r} is missing or malformed")
    return record


def _read_study(folder: Path) -> dict[str, Any]:
    parts = {"neuhh": str, "settings": dict, "instances": dict, "methods": dict}
    return _read_record(folder / _STUDY, _STUDY_FORMAT, parts)


def _read_run(file: Path) -> tuple[Result, dict[str, Any]]:
    record = _read_record(file, _RUN_FORMAT, {"result": dict, "machine": dict})
    fields = record["result"]
    try:
        cost = math.inf if fields["cost"] is None else fields["cost"] + 0
        return Result(**fields | {"cost": cost}), record["machine"]
    except (KeyError, TypeError) as error:
        raise InputError(f"{file}: damaged; delete it to have the run done again") from error
