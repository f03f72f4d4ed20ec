"""A training's state after a generation, as plain data."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from neuhh.errors import InputError
from neuhh.policies.controller.controller import (
    LINKS_SHAPE,
    Controller,
    check_links,
    controller_from_plain,
)
from neuhh.policies.controller.network import Link, live_links
from neuhh.shapes import Number, conform
from neuhh.storage import PathLike, load_record, save_record
from neuhh.training.evolution import STATE_SHAPE, State, check_state
from neuhh.training.wiring import Ranges, Wiring

FORMAT, VERSION = "neuhh checkpoint", 2
_SHAPE = {
    "identity": {str: (str | Number | None)},
    "start": dict,
    "ranges": {str: (Number, Number)},
    "wiring": {
        "input_odds": {str: Number},
        "input_steps": {str: Number},
        "outputs": [str],
        "switch": {str: (str | None)},
        "table_peaks": {str: Number},
        "knobs": [(Number, [str])],
    },
    "evolution": STATE_SHAPE,
    "leaders": [LINKS_SHAPE],
    "curve": [(Number, Number)],
    "seconds": Number,
    "seconds_run": Number,
}


@dataclass
class Checkpoint:
    """It has its own starting point and wiring, so it outlives a retuned `static` or a new input.

    Random state needs no saving: each generation's follows from the seed and its number.
    """

    identity: dict[str, Any]  # all that a resumed training must share with this one
    start: Controller
    ranges: Ranges
    wiring: Wiring
    evolution: State
    leaders: list[list[Link]] = field(default_factory=list)  # their mean, by generation, last first
    curve: list[tuple[float, float]] = field(default_factory=list)
    seconds: float = 0.0  # on the clock
    seconds_run: float = 0.0  # of effort

    def controller(self, links: list[Link]) -> Controller:
        """Return the controller of a genome's links."""
        names: dict[str, Any] = {"inputs": self.wiring.inputs, "outputs": self.wiring.outputs}
        links = live_links(self.wiring.to_controller(links))
        return replace(self.start, links=links, ranges=self.ranges, **names)

    def save(self, path: PathLike) -> None:
        leaders = [[tuple(link) for link in links] for links in self.leaders]
        parts = {"start": self.start.plain(), "wiring": asdict(self.wiring), "leaders": leaders}
        save_record(path, FORMAT, VERSION, vars(self) | parts)


def _from_plain(record: Any) -> Checkpoint:
    if record["version"] == 1 and isinstance(record.get("wiring"), dict):
        record["wiring"]["knobs"] = []
    fields = conform(record, _SHAPE)
    wiring = Wiring(**fields["wiring"])
    leaders = [[Link(*link) for link in links] for links in fields["leaders"]]
    if not leaders or not fields["curve"]:
        raise InputError("it holds no finished generation")
    odds = wiring.input_odds.values()
    sound_knobs = all(
        step > 0 and set() < {*names} <= {*wiring.outputs} for step, names in wiring.knobs
    )
    if not (wiring.outputs and any(odds) and min(odds) >= 0 and sound_knobs):
        raise InputError("its wiring is malformed")
    for links in leaders:
        check_links(links, wiring.inputs, wiring.outputs)
    start = controller_from_plain(fields["start"], "start")
    return Checkpoint(**fields | {"start": start, "wiring": wiring, "leaders": leaders})


def load_checkpoint(path: PathLike, identity: dict[str, Any]) -> Checkpoint:
    """Load a checkpoint, unless it is damaged or belongs to another training. Runs no code."""
    record = load_record(path, FORMAT, VERSION)
    try:
        saved = _from_plain(record)
        for name, value in identity.items():
            if (was := saved.identity.get(name)) != value:
                change = (
                    f"other {name}" if name.endswith("data") else f"{name} {was!r}, not {value!r}"
                )
                raise InputError(f"the training was started with {change}")
        check_state(saved.evolution, saved.wiring, identity["population"])
    except InputError as error:
        raise InputError(f"{path}: cannot resume: {error}") from None
    return saved
