"""The vocabulary of declarations: blocks of named fields, and what a field means."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias, get_type_hints

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]


class Block:
    """A group of annotated fields. Blocks nest, so a config key is a path through them.

    A field with a `quantity` or `choice` is one that users see; the others are working values.
    """


class Option(Block):
    """A section that a car has only if its config writes it."""


class Column:
    """A field that points to a run of numbers of any length."""

    def __getitem__(self, index: int) -> float:
        raise NotImplementedError("only kernels read a column")


@dataclass(frozen=True)
class Quantity:
    """A number in SI, and the range in which it makes sense."""

    unit: str
    meaning: str = ""
    default: float | None = None
    required: bool = False
    above: float = -math.inf
    at_least: float = -math.inf
    below: float = math.inf
    at_most: float = math.inf
    whole: bool = False
    often_in: str = ""
    """The unit that a bare number out of range was probably meant in."""
    remedy: str = ""
    """What else to do about a value out of range."""
    words: tuple[str, ...] = ()
    """Words allowed in place of a number."""
    option: str = ""
    """The option without which a car has no such state or output."""

    def allows(self, value: Any) -> Any:
        """Whether a value is in range, element by element. NaN and infinity never are."""
        inside = (value > self.above) & (value >= self.at_least)
        inside = inside & (value < self.below) & (value <= self.at_most)
        return inside & (value == np.floor(value)) if self.whole else inside

    @property
    def range(self) -> str:
        if self.at_least == self.at_most:
            return f"{self.at_most:g}"
        limits = {
            "above": self.above,
            "at least": self.at_least,
            "below": self.below,
            "at most": self.at_most,
        }
        parts = [f"{word} {limit:g}" for word, limit in limits.items() if math.isfinite(limit)]
        return ("a whole number, " if self.whole else "") + (" and ".join(parts) or "finite")


@dataclass(frozen=True)
class Choice:
    """A setting that is not a single number. `options` lists its words, if it is a word."""

    meaning: str
    options: tuple[str, ...] = ()


def quantity(unit: str, meaning: str, default: float | None = None, **limits: Any) -> Any:
    return Quantity(unit, meaning, default, **limits)


def choice(meaning: str, *options: str) -> Any:
    return Choice(meaning, options)


@cache
def fields(block: type) -> dict[str, Any]:
    """A block's field names and annotations, inherited ones first."""
    return get_type_hints(block, include_extras=True)


def is_block(annotation: Any) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Block)


def declared(block: type, prefix: str = "") -> Iterator[tuple[str, Any, Quantity | Choice]]:
    """The dotted key, annotation and declaration of each field that users see."""
    for name, annotation in fields(block).items():
        declaration = getattr(block, name, None)
        if declaration is not None:
            yield prefix + name, annotation, declaration
        elif is_block(annotation):
            yield from declared(annotation, f"{prefix}{name}.")


def quantities(block: type, prefix: str = "") -> dict[str, Quantity]:
    return {key: item for key, _, item in declared(block, prefix) if isinstance(item, Quantity)}
