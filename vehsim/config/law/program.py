"""Straight-line operations: collecting them, and giving their values registers."""

import math
import operator
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from ...declarations import law
from ...declarations.block import Array
from ..frozen import ReadOnlyArrays
from .syntax import LawError

MOST_OPERATIONS = 10_000

_FOLDS = {
    law.ADD: operator.add,
    law.SUBTRACT: operator.sub,
    law.MULTIPLY: operator.mul,
    law.DIVIDE: operator.truediv,
}


@dataclass(frozen=True)
class Law(ReadOnlyArrays):
    """A law as `run_law` takes it. A run overwrites neither `registers` nor `constants`."""

    text: str
    operations: Array = field(compare=False, repr=False)
    register_count: int
    registers: dict[str, int] = field(hash=False)
    """Where to put each parameter, each memory's present value, and each input that is read."""
    constants: dict[int, float] = field(compare=False)
    results: dict[str, int] = field(hash=False)
    """Where a run leaves each output that the law sets, and each memory's next value."""
    fault: int
    """Where a run leaves the line at which Python would have raised, or 0."""


@dataclass(frozen=True, eq=False)
class Operation:
    code: int
    operands: tuple["Value", ...]


# A constant, the name of something given, or the result of an operation.
Value = float | str | Operation


class Program:
    """Both arms of a branch are computed, so it tracks which of them Python would have taken."""

    def __init__(self) -> None:
        self.line = 1
        self._given: dict[str, None] = {}
        self._operations: list[Operation] = []
        self._risks: list[Operation] = []
        self._taken: Value = 1.0

    def given(self, name: str) -> Value:
        self._given[name] = None
        return name

    def emit(self, code: int, *operands: Value) -> Value:
        """An operation that cannot raise. Arithmetic on constants gives a constant."""
        is_constant = code in _FOLDS and all(isinstance(operand, float) for operand in operands)
        if is_constant and math.isfinite(folded := float(_FOLDS[code](*operands))):
            return folded
        return self._append(code, *operands)

    def apply(self, code: int, a: Value, b: Value = 0.0) -> Value:
        """An operation as the law's text asks for it, which faults where Python would raise."""
        divides = code in (law.DIVIDE, law.FLOOR_DIVIDE, law.MODULO)
        if code < law.DIVIDE or (divides and isinstance(b, float) and b != 0):
            return self.emit(code, a, b)
        line = self.emit(law.MULTIPLY, self._taken, float(self.line))
        self._risks.append(self._append(code, a, b, line))
        return self._risks[-1]

    def _append(self, code: int, *operands: Value) -> Operation:
        if len(self._operations) >= MOST_OPERATIONS:
            raise LawError(
                f"the law is over the limit of {MOST_OPERATIONS:,} operations. Shorten it, or give "
                "interp fewer knots.",
                self.line,
            )
        self._operations.append(Operation(code, operands))
        return self._operations[-1]

    @contextmanager
    def only_if(self, condition: Value, holds: bool = True) -> Iterator[None]:
        """Within this, a fault counts only where the condition's truth is `holds`."""
        outer = self._taken
        arms = (outer, 0.0) if holds else (0.0, outer)
        self._taken = self.emit(law.SELECT, condition, *arms)
        yield
        self._taken = outer

    def finish(self, text: str, results: dict[str, Value]) -> Law:
        fault = hidden = self.emit(law.FAULT) if self._risks else 0.0
        if self._risks:
            # A fault that shows in no result, as when `min` swallowed it, spoils them all.
            for value in results.values():
                hidden = self.emit(law.IF_FINITE, value, hidden)
            results = {
                name: self.emit(law.SELECT, hidden, math.nan, value)
                for name, value in results.items()
            }
        # Copies, so that storing one memory cannot change another's result.
        results = {
            name: value if isinstance(value, Operation) else self._append(law.MULTIPLY, value, 1.0)
            for name, value in results.items()
        }
        rows, places = self._allocate([fault, *results.values()])
        return Law(
            text,
            np.array(rows, dtype=float).reshape(-1),
            register_count=max(places.values()) + 1,
            registers={name: places[name] for name in self._given},
            constants={place: value for value, place in places.items() if isinstance(value, float)},
            results={name: places[value] for name, value in results.items()},
            fault=places[fault],
        )

    def _allocate(self, kept: list[Value]) -> tuple[list[list[int]], dict[Value, int]]:
        """Going backwards, a value takes a register at its last use and frees it where it is made.

        An operation whose value has no register by then is not needed, unless it may fault.
        """
        places: dict[Value, int] = {}
        free: list[int] = []
        fresh = count()

        def place(value: Value) -> int:
            if value not in places:
                places[value] = free.pop() if free and isinstance(value, Operation) else next(fresh)
            return places[value]

        for value in *self._given, *kept:
            place(value)
        rows, risks = [], set(self._risks)
        for operation in reversed(self._operations):
            if operation in places or operation in risks:
                free.append(place(operation))
                operands = (*operation.operands, 0.0, 0.0, 0.0)[:3]
                rows.append([operation.code, places[operation], *map(place, operands)])
        return rows[::-1], places
