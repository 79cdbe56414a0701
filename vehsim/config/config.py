"""A validated config, and how one is read from its tree of entries."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np

from ..declarations.block import Array, fields
from ..declarations.keys import CHOICES, LIST_KEYS, QUANTITIES
from ..declarations.parameters import Parameters
from ..errors import InputError, suggestion
from .car.checker import Checker
from .car.checks import check_car
from .car.controller import FUNCTION
from .car.defaults import derived_defaults
from .car.gears import by_gear
from .car.inputs import Cosine, Table
from .car.keys import NUMERIC
from .car.reading import read_car
from .car.varying import varied
from .frozen import Frozen
from .output_sections import Output, read_measured, read_output, read_report
from .sweep.design import Design
from .sweep.section import read_design
from .text.entry import Entry, canonical
from .text.layers import overlay
from .text.tree import entry_from

SECTIONS = ("base", *fields(Parameters), "output", "report", "measured", "sweep")
_KEYS = {**QUANTITIES, **NUMERIC, **CHOICES}


@dataclass(frozen=True, eq=False)
class Config:
    """A car and what to do with it, checked and in SI. `config["vehicle.mass"]` reads a value."""

    values: dict[str, Any]
    """By dotted key. Unlike `config[key]`, it lacks the defaults that follow from other keys."""
    output: Output
    report: dict[str, tuple[float, ...]]
    """The `distances` and `speeds` that are timed."""
    measured: dict[str, Table]
    """Each signal's log, with its `axis`, `knots` and `values`."""
    design: Design | None
    source: Entry = field(repr=False)
    stored_variants: tuple["Config", ...] = field(default=(), repr=False)
    """Kept in a sweep's file, so that it needs no other files."""

    def __post_init__(self) -> None:
        for name in ("values", "report", "measured"):
            object.__setattr__(self, name, Frozen(getattr(self, name)))

    def __getitem__(self, key: str) -> Any:
        if key in self.values and key not in LIST_KEYS:
            return self.values[key]
        key = canonical(key)
        signal, _, part = key.rpartition(".")
        if isinstance(self.values.get(signal), Cosine) and key in NUMERIC:
            return getattr(self.values[signal], part)
        if key not in _KEYS and key not in self.values:
            raise KeyError(f"{key} is not a key. {suggestion(key, [*_KEYS, *self.values])}")
        values = derived_defaults(self.values) | self.values
        if key in LIST_KEYS and (key not in values or by_gear(self.values, key)):
            return tuple(by_gear(values, key).values()) or None
        return values.get(key, getattr(_KEYS.get(key), "default", None))

    def _repr_html_(self) -> str:
        from ..results.notebook import config_table

        return config_table(self)

    @property
    def may_stop_early(self) -> bool:
        return "stop.distance" in self.values or "stop.speed" in self.values

    @property
    def knot_count(self) -> int:
        """Those of its tables over time and distance, and its controller's samples."""
        tables = (t for t in self.values.values() if isinstance(t, Table) and t.axis != "speed")
        samples = self.values["stop.time"] / self.values.get("controller.period", np.inf)
        return sum(len(table.knots) for table in tables) + int(round(samples, 6))

    def check_can_be_rerun(self) -> None:
        if FUNCTION in self.values:
            raise InputError(
                f"this run's controller was the Python function {self.values[FUNCTION]}, so it "
                "cannot be rerun alone. Pass that to vehsim.simulate, or give a controller.law."
            )

    def with_overrides(self, overrides: Mapping[str, Any]) -> "Config":
        """Another config, as `load(config, overrides)` gives it."""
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
        if self.keeps_variants_of(design):
            return self.stored_variants
        places = [self.swept_entry(key) for key in design.options]
        variants = []
        for settings in product(*(options.settings for options in design.options.values())):
            tree = overlay(self.source, entry_from({"sweep": None}))
            for key, setting, place in zip(design.options, settings, places, strict=True):
                tree = overlay(tree, entry_from({key: setting}, place.file, place.line))
            variants.append(read_config(tree))
        return tuple(variants)

    def keeps_variants_of(self, design: Design) -> bool:
        return bool(self.stored_variants and self.design and self.design.options == design.options)

    def swept_entry(self, key: str) -> Entry:
        for section in ("sweep.grid", "sweep.table"):
            entry = self.source.find(section)
            if entry.is_section and key in entry.value:
                return entry.children()[key]
        return Entry(key, None)

    def case_values(self, columns: Mapping[str, Array]) -> dict[str, Any]:
        """The values with some replaced by one for each case, checked together."""
        values = varied(self.values, columns, self.source)
        if columns:
            check_car(Checker(values, self.source))
        return values

    def impossible(self, columns: Mapping[str, Array]) -> Any:
        """For each case, whether `case_values` would refuse it."""
        marks = np.zeros(max(map(len, columns.values())), bool)
        check_car(Checker(varied(self.values, columns, self.source), self.source, marks))
        return marks


def read_config(tree: Entry) -> Config:
    tree.children(SECTIONS)
    values = read_car(tree)
    measured = read_measured(tree.find("measured"), values)
    return Config(
        values,
        read_output(tree.find("output")),
        read_report(tree.find("report")),
        measured,
        read_design(tree.find("sweep")),
        tree,
    )
