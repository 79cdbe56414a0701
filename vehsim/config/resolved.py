"""A config written back as YAML that needs no other file."""

import hashlib
import io
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.representer import SafeRepresenter

from ..declarations.block import Array
from ..declarations.keys import LIST_KEYS, RATIOS, Values, is_set
from ..declarations.options import BY_VALUE
from .car.efficiency_map import EfficiencyMap
from .car.gears import EACH, by_gear
from .car.inputs import FASTEST_BARE_SPEED, Cosine, Table
from .config import Config
from .sweep.design import Column, Design, Options, Span
from .sweep.sampling import Distribution

LONGEST_INLINE = 32
_SLIP_CONTROLS = ("drive.traction_control", "brakes.anti_lock")


def _signal_form(value: Any) -> Any:
    if isinstance(value, Cosine):
        return asdict(value)
    if isinstance(value, EfficiencyMap):
        form = {"speed": value.speeds, "torque": value.torques, "value": value.values}
        return form | {"speed_unit": "rad/s"}
    if not isinstance(value, Table):
        return value
    form = {value.axis: value.knots, "value": value.values}
    if value.axis == "speed" and value.knots[-1] > FASTEST_BARE_SPEED:
        return form | {"speed_unit": "rad/s"}
    return form | {"interpolation": "step"} if value.steps else form


def _column_form(column: Column) -> Any:
    if isinstance(column, Span):
        spacing = "log" if column.logarithmic else "linear"
        return {"from": column.first, "to": column.last, "count": column.count, "spacing": spacing}
    if isinstance(column, Options):
        if all(isinstance(setting, str) for setting in column.settings):
            return np.array(column.settings)[column.picks]
        return [column.settings[pick] for pick in column.picks]
    return column


def _distribution_form(distribution: Distribution) -> dict[str, Any]:
    if distribution.normal is None:
        return {"uniform": [distribution.low, distribution.high]}
    return {"normal": list(distribution.normal), "min": distribution.low, "max": distribution.high}


def _design_form(design: Design) -> dict[str, Any]:
    form: dict[str, Any] = {
        "table": {key: _column_form(column) for key, column in design.table.items()},
        "grid": {key: _column_form(column) for key, column in design.grid.items()},
        "signals": list(design.signals),
        "metrics": list(design.metrics),
    }
    if sample := design.sample:
        parameters = {key: _distribution_form(item) for key, item in sample.parameters.items()}
        form["sample"] = vars(sample) | {"parameters": parameters}
    return {name: part for name, part in form.items() if part}


def _idle_keys(values: Values) -> set[str]:
    """Those that have a value but no say, or that would mislead beside an override."""
    idle = {f"{c}.band" for c in _SLIP_CONTROLS if f"{c}.slip" not in values}
    idle |= {key for key in (*BY_VALUE.values(), "tire.damping_time") if not is_set(values, key)}
    if "drive.throttle" in values:
        idle.add("drive.torque")
    if "driver.cycle" in values:
        is_whole = values["stop.time"] == values["driver.speed"].knots[-1]
        idle |= {"driver.speed", *["stop.time"] * bool(is_whole)}
    return idle


def _written_values(values: Values) -> dict[str, Any]:
    idle = _idle_keys(values)
    written = {key: _signal_form(value) for key, value in values.items() if key not in idle}
    for key in LIST_KEYS:
        if entries := by_gear(values, key):
            for gear in entries:
                del written[f"{key}.{gear}"]
            is_whole = len(entries) >= len(by_gear(values, RATIOS)) - 1
            each = {EACH: values[key]} if key in values else {}
            numbered = {str(gear): value for gear, value in entries.items()}
            written[key] = list(entries.values()) if is_whole else each | numbered
    return written


def as_mapping(config: Config) -> dict[str, Any]:
    """Nested and in SI, with the defaults filled in and every file's contents inlined."""
    tree: dict[str, Any] = {}
    for key, value in _written_values(config.values).items():
        *sections, name = key.split(".")
        branch = tree
        for section in sections:
            branch = branch.setdefault(section, {})
        branch[name] = value
    output = {name: value for name, value in vars(config.output).items() if value is not None}
    rest = {
        "output": output or {"steps": True},
        "report": {name: list(levels) for name, levels in config.report.items()},
        "measured": {name: _signal_form(log) for name, log in config.measured.items()},
        "sweep": config.design and _design_form(config.design),
    }
    return tree | {name: section for name, section in rest.items() if section}


def _feed(digest: Any, value: Any) -> None:
    if isinstance(value, Config):
        _feed(digest, as_mapping(value))
    elif isinstance(value, dict):
        for key in sorted(value, key=str):
            _feed(digest, [key, value[key]])
    elif isinstance(value, np.ndarray) and value.dtype.kind == "f":
        digest.update(f"{len(value)}:".encode() + value.tobytes())
    elif isinstance(value, list | tuple | np.ndarray):
        for item in (len(value), *value):
            _feed(digest, item)
    else:
        digest.update(f"{value};".encode())


def digest_of(value: Any) -> str:
    """A hash of plain values and configs, each by what it resolves to, in nested lists."""
    _feed(digest := hashlib.sha256(), value)
    return digest.hexdigest()


def _plain(value: Any, key: str, put_aside: Callable[[str, Array], Any] | None) -> Any:
    if isinstance(value, dict):
        return {
            name: _plain(item, f"{key}.{name}".lstrip("."), put_aside)
            for name, item in value.items()
        }
    if isinstance(value, np.ndarray) and put_aside and len(value) > LONGEST_INLINE:
        return put_aside(key, value)
    if isinstance(value, list | np.ndarray):
        return [_plain(item, key, None) for item in value]
    # The YAML parser's own subclasses, NumPy's scalars and paths become plain Python.
    value = value.item() if isinstance(value, np.generic) else value
    plain_type = next((kind for kind in (bool, float, int) if isinstance(value, kind)), str)
    return None if value is None else plain_type(value)


class _Representer(SafeRepresenter):
    """A law keeps its lines."""

    def represent_str(self, data: str) -> Any:
        is_block = "\n" in data and not data.lstrip("\n")[:1].isspace()
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if is_block else None)


_Representer.add_representer(str, _Representer.represent_str)


def to_yaml(mapping: dict[str, Any], put_aside: Callable[[str, Array], Any] | None = None) -> str:
    writer, text = YAML(typ="safe", pure=True), io.StringIO()
    writer.Representer = _Representer
    writer.width, writer.allow_unicode = 100, True
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.dump(_plain(mapping, "", put_aside), text)
    return text.getvalue()
