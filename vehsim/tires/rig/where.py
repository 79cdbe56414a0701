"""Conditions on a file's rows, such as `TSTC>40` or `P=83`."""

import operator
import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ...config.text.units import converter, split_unit
from ...declarations.block import Array
from ...errors import InputError

# A column wanders about its set points, so `=` means within this share of its largest value.
NEAR = 0.05
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_FORM = re.compile(r"([^<>=!]+)(<=|>=|!=|==|[<>=])([^<>=!]+)")


@dataclass(frozen=True)
class Where:
    text: str
    name: str
    relation: str
    ends: list[tuple[float, str]]
    """One number with its unit, or a low and a high."""

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _FORM.fullmatch(text)
        if not match or match[3].count(":") > (match[2] not in _ORDERS):
            raise InputError(f"--where {text}: must be like P=83, P=80:86, IA!=4 or TSTC>40")
        try:
            ends = [split_unit(end) for end in match[3].split(":")]
        except InputError as error:
            raise InputError(f"--where {text}: {error}") from None
        if len({bool(unit) for _, unit in ends}) > 1:
            raise InputError(f"--where {text}: give a unit at both ends, or at neither")
        return cls(text, match[1].strip(), match[2], ends)

    def holds(self, column: Array, unit: str) -> Any:
        """Which rows of a column in `unit` meet the condition. A bare number is in that unit."""
        if self.ends[0][1] and not unit:
            raise InputError(f"--where {self.text}: {self.name} has no unit. Give a bare number.")
        ends = [converter(given, unit)(value) if given else value for value, given in self.ends]
        if self.relation in _ORDERS:
            return _ORDERS[self.relation](column, ends[0])
        known = np.isfinite(column)
        is_counter = (column[known] % 1 == 0).all()
        slack = 0 if is_counter or len(ends) == 2 else NEAR * abs(column[known]).max()
        inside = (min(ends) - slack <= column) & (column <= max(ends) + slack)
        return known & ~inside if self.relation == "!=" else inside
