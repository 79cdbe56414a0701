"""What is to be least or most, and the limits that a winner must keep."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...config.text.entry import Entry, canonical
from ...declarations.block import Quantity
from ...errors import InputError
from ...results.names import describe

# Costs from here up are infeasible, and ranked by how far they miss.
INFEASIBLE = 1e30
_MISS_OF_NO_VALUE = 1e9


@dataclass(frozen=True)
class Limit:
    text: str
    name: str
    sign: int
    """1 for an upper limit, −1 for a lower."""
    level: float

    def excess(self, values: Mapping[str, Any]) -> Any:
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

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([self.objective, *(limit.name for limit in self.limits)]))

    def cost(self, values: Mapping[str, Any]) -> Any:
        """Lower is better. A case with NaN for any name is infeasible."""
        objective = values[self.objective]
        miss = 0 * objective + sum(np.maximum(limit.excess(values), 0) for limit in self.limits)
        miss = np.nan_to_num(miss, nan=_MISS_OF_NO_VALUE)
        return np.where(miss > 0, INFEASIBLE * (1 + miss), self.sign * objective)
