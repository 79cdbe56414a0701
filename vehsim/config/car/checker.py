"""Refusing values that are wrong together. The same rules serve one car and a whole batch."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...declarations.keys import COEFFICIENT, QUANTITIES, Values
from ..text.entry import Entry


@dataclass(frozen=True)
class Checker:
    """Values under check, and where they were written."""

    values: Values
    source: Entry
    impossible: Any = None
    """If given, wrong cases are marked in this array. Only what is wrong with all is raised."""

    def refuse_if(self, wrong: Any, key: str, problem: str) -> None:
        """Raise if `wrong` holds for any case, naming the first."""
        if wrong is False or not np.any(wrong):
            return
        if self.impossible is not None and np.ndim(wrong):
            self.impossible[...] |= np.atleast_2d(wrong).any(axis=0)
            return
        swept = {k: column for k, column in self.values.items() if isinstance(column, np.ndarray)}
        if swept and np.ndim(wrong):
            case = np.atleast_2d(wrong).any(axis=0).argmax()
            shown = ", ".join(f"{name} = {column[case]:g}" for name, column in swept.items())
            problem += f" This is so with {shown}."
        raise self.source.find(key).error(problem)

    def needs(self, key: str, others: list[str], otherwise: str = "") -> None:
        missing = [other.split(".")[-1] for other in others if other not in self.values]
        self.refuse_if(bool(missing), key, f"needs {', '.join(missing)}{otherwise}")

    def coefficient(self, name: str) -> Any:
        return self.values.get(COEFFICIENT + name, QUANTITIES[COEFFICIENT + name].default)
