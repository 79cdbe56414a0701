"""A validated config, and how one is read from its tree of entries."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from ..declarations.block import Array, fields, is_block
from ..declarations.keys import CHOICES, COEFFICIENT, INPUT_KEYS, QUANTITIES
from ..declarations.parameters import Parameters
from ..errors import InputError, suggestion
from .car.checker import Checker
from .car.checks import check_car
from .car.inputs import Cosine, Table
from .car.keys import ANY_TIRE_KEYS, NUMERIC, TIRE_KEYS, read_key
from .output_sections import Output, read_measured, read_output, read_report
from .sweep.design import Design
from .sweep.section import read_design
from .text.entry import Entry, canonical, entry_from
from .text.layers import overlay
from .tire.section import foreign_coefficients, read_tire

SECTIONS = ("base", *fields(Parameters), "output", "report", "measured", "sweep")
_KEYS = QUANTITIES | NUMERIC | CHOICES
SIMPLE_TIRE_SLIP_LIMIT = 1.5
_FROM_TIRE_FILE = {
    "slip.vxlow": ("VXLOW", 1.0),
    "slip.min": ("KPUMIN", None),
    "slip.max": ("KPUMAX", None),
}


@dataclass(frozen=True, eq=False)
class Config:
    """A car and what to do with it, checked and in SI. `config["vehicle.mass"]` reads a value."""

    values: dict[str, Any]
    output: Output
    report: dict[str, tuple[float, ...]]
    measured: dict[str, Table]
    design: Design | None
    source: Entry = field(repr=False)
    stored_variants: tuple["Config", ...] = field(default=(), repr=False)
    """Kept in a sweep's file, so that it needs no other files."""

    def __getitem__(self, key: str) -> Any:
        if key in self.values:
            return self.values[key]
        key = canonical(key)
        signal, _, part = key.rpartition(".")
        if isinstance(self.values.get(signal), Cosine) and key in NUMERIC:
            return getattr(self.values[signal], part)
        if key not in _KEYS:
            raise KeyError(f"{key} is not a key. {suggestion(key, _KEYS)}")
        return self.values.get(key, getattr(_KEYS[key], "default", None))

    @property
    def may_stop_early(self) -> bool:
        return "stop.distance" in self.values or "stop.speed" in self.values

    @property
    def knot_count(self) -> int:
        return sum(len(value.knots) for value in self.values.values() if isinstance(value, Table))

    def with_overrides(self, overrides: Mapping[str, Any]) -> "Config":
        return read_config(overlay(self.source, entry_from(overrides)))

    def with_values(self, values: Mapping[str, Any]) -> "Config":
        """With some values, by key and in SI, put in unchecked."""
        return replace(self, values={**self.values, **values})

    def with_default_method(self, method: str) -> "Config":
        """With its solver named, so that a result records which one ran."""
        return self.with_values({"solver.method": self["solver.method"] or method})

    def variants(self, design: Design) -> tuple["Config", ...]:
        """One config for each combination of a design's options, the last varying fastest."""
        if not design.options:
            return (self,)
        if design is self.design and self.stored_variants:
            return self.stored_variants
        places = [self._swept_entry(key) for key in design.options]
        variants = []
        for settings in product(*(options.settings for options in design.options.values())):
            tree = overlay(self.source, entry_from({"sweep": None}))
            for key, setting, place in zip(design.options, settings, places, strict=True):
                tree = overlay(tree, entry_from({key: setting}, place.file, place.line))
            variants.append(read_config(tree))
        return tuple(variants)

    def _swept_entry(self, key: str) -> Entry:
        for section in ("sweep.grid", "sweep.table"):
            entry = self.source.find(section)
            if entry.is_section and key in entry.value:
                return entry.children()[key]
        return Entry(key, None)

    def case_values(self, columns: Mapping[str, Array]) -> dict[str, Any]:
        """The values with some replaced by one for each case, checked together."""
        values = dict(self.values)
        for key, column in columns.items():
            signal, _, part = key.rpartition(".")
            if signal in INPUT_KEYS:
                if not isinstance(values.get(signal), Cosine):
                    raise InputError(f"{key} cannot vary, since {signal} is not a cosine")
                values[signal] = replace(values[signal], **{part: column})
            else:
                self._check_applies(key)
                values[key] = column
        if columns:
            check_car(Checker(values, self.source))
        return values

    def _check_applies(self, key: str) -> None:
        section, name, *rest = key.split(".")
        model, version = self["tire.model"], self["tire.version"]
        if section == "tire" and name not in (*ANY_TIRE_KEYS, *TIRE_KEYS[model]):
            raise InputError(f"{key} cannot vary, since a {model} tire does not have it")
        if name == "coefficients" and rest[0] in foreign_coefficients(version):
            raise InputError(f"{key} cannot vary, since version {version} lacks it")


def _read_block(entry: Entry, block: type) -> dict[str, Any]:
    entry.children(fields(block))
    values: dict[str, Any] = {}
    for name, annotation in fields(block).items():
        child = entry.find(name)
        if child.key in QUANTITIES:
            values[child.key] = read_key(child, child.key)
        elif is_block(annotation):
            values |= _read_block(child, annotation)
        elif child.value is not None:
            values[child.key] = child.word(CHOICES[child.key].options)
    return {key: value for key, value in values.items() if value is not None}


def _resolve_slip(values: dict[str, Any], tree: Entry) -> None:
    for key, (name, fallback) in _FROM_TIRE_FILE.items():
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


def _check_logs_begin(values: dict[str, Any], tree: Entry) -> None:
    for key in (*INPUT_KEYS, "tire.surface"):
        log = values.get("tire.B" if key == "tire.surface" else key)
        if isinstance(log, Table) and log.axis == "time" and log.knots[0] >= values["stop.time"]:
            given = tree.find(key).children()
            if "file" in given and "start" not in given:
                raise given["file"].error(
                    "begins after stop.time. Add `start`: its time at the start."
                )


def read_config(tree: Entry) -> Config:
    tree.children(SECTIONS)
    values: dict[str, Any] = {}
    for name, block in fields(Parameters).items():
        entry = tree.find(name)
        values |= read_tire(entry) if name == "tire" else _read_block(entry, block)
    _resolve_slip(values, tree)
    _check_logs_begin(values, tree)
    check_car(Checker(values, tree))
    return Config(
        values,
        read_output(tree.find("output")),
        read_report(tree.find("report")),
        read_measured(tree.find("measured"), values["stop.time"]),
        read_design(tree.find("sweep")),
        tree,
    )
