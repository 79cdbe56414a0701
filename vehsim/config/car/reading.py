"""A car's values, from its tree of entries."""

from dataclasses import replace
from typing import Any

from ...declarations.block import Option, fields, is_block
from ...declarations.keys import CHOICES, COEFFICIENT, INPUT_KEYS, LIST_KEYS, QUANTITIES
from ...declarations.parameters import Parameters, Tire
from ...declarations.powertrain import Controller, Driver, Gearbox
from ..text.entry import Entry
from ..text.layers import overlay
from ..text.tree import entry_from
from ..tire.section import read_tire
from .checker import Checker
from .checks import check_car
from .controller import read_controller
from .cycles import cycle
from .gears import read_gears
from .inputs import Cosine, Table
from .keys import read_key

SIMPLE_TIRE_SLIP_LIMIT = 1.5
FROM_TIRE_FILE = {
    "slip.vxlow": ("VXLOW", 1.0),
    "slip.min": ("KPUMIN", None),
    "slip.max": ("KPUMAX", None),
}


def _read_block(entry: Entry, block: type) -> dict[str, Any]:
    if issubclass(block, Option) and entry.value is None:
        return {}
    if block is Tire:
        return read_tire(entry)
    if block is Controller:
        return read_controller(entry)
    entry.children(fields(block))
    values: dict[str, Any] = read_gears(entry) if block is Gearbox else {}
    for name, annotation in fields(block).items():
        child = entry.find(name)
        if child.key in LIST_KEYS:
            continue
        if child.key in QUANTITIES:
            values[child.key] = read_key(child, child.key)
        elif is_block(annotation):
            values |= _read_block(child, annotation)
        elif child.value is not None:
            values[child.key] = child.word(CHOICES[child.key].options)
    return {key: value for key, value in values.items() if value is not None}


def _resolve_slip(values: dict[str, Any], tree: Entry) -> None:
    for key, (name, fallback) in FROM_TIRE_FILE.items():
        if values.get(key) == "tir":
            if values["tire.model"] != "mf52":
                raise tree.find(key).error("needs a tire from a .tir file")
            value = values.get(COEFFICIENT + name, fallback)
            del values[key]
            if value is not None:
                values[key] = replace(tree.find(key), value=value).number(QUANTITIES[key])
    if values["tire.model"] in ("constant", "peak"):
        values.setdefault("slip.min", -SIMPLE_TIRE_SLIP_LIMIT)
        values.setdefault("slip.max", SIMPLE_TIRE_SLIP_LIMIT)


def _resolve_target(values: dict[str, Any], driver: Entry) -> None:
    if "driver.cycle" in values:
        if "driver.speed" in values:
            raise driver.find("cycle").error("cannot go with `speed`. Keep one.")
        values["driver.speed"] = cycle(values["driver.cycle"])
    target = values.get("driver.speed")
    if isinstance(target, Cosine) or getattr(target, "axis", "time") != "time":
        raise driver.find("speed").error("must be a constant, or a table over time")


def _with_implied(tree: Entry, name: str, values: dict[str, Any]) -> Entry:
    """A section, with what the sections before it imply: a clutch, or the time to run."""
    implied: dict[str, Any] = {}
    target = values.get("driver.speed")
    if name == "drive" and tree.find("drive.gearbox").value is not None:
        implied["drive.clutch"] = {}
    elif name == "stop" and isinstance(target, Table) and target.knots[-1] > 0:
        implied["stop.time"] = float(target.knots[-1])
    lacking = {key: value for key, value in implied.items() if tree.find(key).value is None}
    return (overlay(tree, entry_from(lacking)) if lacking else tree).find(name)


def _check_logs_begin(values: dict[str, Any], tree: Entry) -> None:
    for key in (*INPUT_KEYS, "tire.surface"):
        log = values.get("tire.B" if key == "tire.surface" else key)
        if isinstance(log, Table) and log.axis == "time" and log.knots[0] >= values["stop.time"]:
            given = tree.find(key).children()
            if "file" in given and "start" not in given:
                raise given["file"].error(
                    "begins after stop.time. Add `start`: its time at the start."
                )


def read_car(tree: Entry) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, block in fields(Parameters).items():
        values |= _read_block(_with_implied(tree, name, values), block)
        if block is Driver:
            _resolve_target(values, tree.find(name))
    _resolve_slip(values, tree)
    _check_logs_begin(values, tree)
    check_car(Checker(values, tree))
    return values
