"""A config as it was written: a tree of values that remember where they came from."""

import reprlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...declarations.block import Array, Quantity
from ...errors import InputError, suggestion
from .units import checked, converter, out_of_range, split_unit

_CAPITALS = {"tire": tuple("BCDE"), "road_load": tuple("ABC")}
_BRIEF = reprlib.Repr()
_BRIEF.maxstring = 80


def canonical(key: object, parent: str = "") -> str:
    """A dotted key in its documented letter case."""
    names = [parent.rpartition(".")[2]]
    for part in str(key).split("."):
        name = part.strip().upper()
        upper = names[-1] == "coefficients" or name in _CAPITALS.get(names[-1], ())
        names.append(name if upper else name.lower())
    return ".".join(names[1:])


@dataclass(frozen=True)
class Entry:
    """A value, or a dict of further entries."""

    key: str
    value: Any
    file: Path | None = None
    line: int | None = None
    is_blank: bool = False

    @property
    def is_section(self) -> bool:
        return isinstance(self.value, dict)

    @property
    def is_array_of_numbers(self) -> bool:
        return isinstance(self.value, np.ndarray) and self.value.dtype.kind in "fiu"

    def error(self, problem: object) -> InputError:
        place = f"{self.file}:{self.line or 1}: " if self.file else ""
        value = str(self.value) if isinstance(self.value, Path) else self.value
        value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
        shown = "" if self.is_section or value is None else f" = {_BRIEF.repr(value)}"
        return InputError(f"{place}{self.key or 'the config'}{shown}: {problem}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise self.error(error) from None

    def find(self, key: str) -> "Entry":
        """The entry at a dotted key, or an empty one at the place where it would go."""
        entry = self
        for name in key.split("."):
            child = entry.value.get(name) if entry.is_section else None
            entry = child or replace(entry, key=f"{entry.key}.{name}".lstrip("."), value=None)
        return entry

    def children(self, known: Collection[str] | None = None) -> dict[str, "Entry"]:
        """The entries of a section that are not null."""
        if self.value is None:
            return {}
        if not self.is_section:
            raise self.error(f"must be a mapping. {suggestion('', known) if known else ''}")
        for name, child in self.value.items():
            if child.is_blank and name[:1].isdigit():
                raise child.error("unknown key. Is it part of a number with a comma?")
            if known is not None and name not in known:
                raise child.error(f"unknown key. {suggestion(name, known)}")
            # Only a whole section may stand empty.
            if child.is_blank and self.key:
                raise child.error("has no value. Give one, or write null to leave it unset.")
        return {name: child for name, child in self.value.items() if child.value is not None}

    def required(self, name: str) -> "Entry":
        child = self.find(name)
        if child.value is None:
            raise child.error("is missing")
        return child

    def number(self, quantity: Quantity) -> float:
        with self.blamed():
            return checked(self.value, quantity)

    def whole(self, least: int, most: int) -> int:
        return int(self.number(Quantity("1", at_least=least, at_most=most, whole=True)))

    def as_list(self) -> "Entry":
        """This entry, with null as no items and a lone value as one."""
        if isinstance(self.value, list | np.ndarray):
            return self
        if isinstance(self.value, str) and "," in self.value:
            raise self.error("is ambiguous. Write a list in brackets, and decimals with a point.")
        return replace(self, value=[] if self.value is None else [self.value])

    def items(self) -> list[Any]:
        if isinstance(self.value, np.ndarray) and self.value.ndim == 1:
            return list(self.value.tolist())
        if not isinstance(self.value, list):
            raise self.error("must be a list, such as [1, 2]")
        return self.value

    def numbers(self, quantity: Quantity) -> Array:
        numeric = self.is_array_of_numbers and self.value.ndim == 1
        if not (numeric or all(isinstance(item, float) for item in self.items())):
            return np.array([replace(self, value=item).number(quantity) for item in self.items()])
        values = np.array(self.value, float)
        if not (allowed := quantity.allows(values)).all():
            wrong = float(values[allowed.argmin()])
            raise replace(self, value=wrong).error(out_of_range(wrong, quantity))
        return values

    def pair(self, quantity: Quantity) -> tuple[float, float]:
        numbers = self.numbers(quantity).tolist()
        if len(numbers) != 2:
            raise self.error("must be two numbers")
        return numbers[0], numbers[1]

    def check_units_agree(self, si_unit: str) -> None:
        """In [10, 50 km/h] the 10 is in m/s by the rules, and in km/h to its writer."""
        with self.blamed():
            given = [split_unit(end) if isinstance(end, str) else (end, "") for end in self.items()]
            scaled = any(unit and converter(unit, si_unit)(1.0) != 1 for _, unit in given)
        if scaled and any(not unit and np.any(number) for number, unit in given):
            raise self.error("is ambiguous. Give the unit with each number.")

    def word(self, options: Collection[str]) -> str:
        for option in options:
            if str(self.value).strip().lower() == option.lower():
                return option
        raise self.error(f"is not known. {suggestion(str(self.value), options)}")

    def path(self) -> Path:
        """A path, relative to the file that names it."""
        if not isinstance(self.value, str | Path):
            raise self.error("must be a path")
        folder = self.file.parent if self.file else Path()
        return folder / (
            Path(self.value).expanduser() if str(self.value)[:2] == "~/" else self.value
        )
