"""What is to be least or most, and the limits that a winner must keep."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...config.text.entry import Entry, canonical
from ...declarations.block import Array, Quantity
from ...errors import InputError
from ...results.names import describe
from ..search import INFEASIBLE

Values = Mapping[str, Array]
"""Each is (condition, case)."""

_MISS_OF_NO_VALUE = 1e9


@dataclass(frozen=True)
class Limit:
    text: str
    name: str
    sign: int
    """1 for an upper limit, −1 for a lower."""
    level: float

    def excess(self, values: Values) -> Any:
        """Above 0 where the limit is broken."""
        return self.sign * (values[self.name] - self.level) / (abs(self.level) or 1.0)


def read_limit(text: str) -> Limit:
    if not (match := re.fullmatch(r"([^<>=]+)([<>])=?(.+)", text.strip())):
        raise InputError(f"'{text}' is not a limit. Write NAME<=VALUE or NAME>=VALUE.")
    name = canonical(match[1])
    level = Entry(name, match[3]).number(Quantity(describe(name).unit))
    return Limit(text.strip(), name, 1 if match[2] == "<" else -1, level)


@dataclass(frozen=True)
class Goal:
    objective: str
    sign: int
    """1 to minimise, −1 to maximise."""
    limits: list[Limit]
    worst: bool
    """Whether a candidate is judged by its worst condition, and not by their mean."""

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([self.objective, *(limit.name for limit in self.limits)]))

    def _score(self, values: Values) -> Any:
        signed = self.sign * values[self.objective]
        return signed.max(axis=0) if self.worst else signed.mean(axis=0)

    def cost(self, values: Values) -> Any:
        """Lower is better. A case with NaN for any name, in any condition, is infeasible."""
        score = self._score(values)
        excesses = (np.maximum(limit.excess(values), 0).sum(axis=0) for limit in self.limits)
        miss = np.nan_to_num(0 * score + sum(excesses), nan=_MISS_OF_NO_VALUE)
        return np.where(miss > 0, INFEASIBLE * (1 + miss), score)

    def in_condition(self, values: Values, condition: int) -> dict[str, float]:
        """One case's values."""
        return {name: values[name][condition].item() for name in self.names}

    def value(self, values: Values) -> float:
        """One case's objective, over all conditions."""
        return float(self.sign * self._score(values).item())

    def limited(self, values: Values) -> dict[str, float]:
        """One case's limited values, each in the condition where it is nearest to a limit."""
        found = {}
        for name in dict.fromkeys(limit.name for limit in self.limits):
            excess = np.max([x.excess(values) for x in self.limits if x.name == name], axis=0)
            found[name] = values[name][excess.argmax()].item()
        return found


def read_goal(
    minimize: str | None, maximize: str | None, require: Iterable[str], worst: bool
) -> Goal:
    if (minimize is None) == (maximize is None):
        raise InputError("give one of --minimize and --maximize")
    limits = [read_limit(text) for text in ([require] if isinstance(require, str) else require)]
    return Goal(canonical(minimize or maximize), 1 if minimize else -1, limits, worst)
