"""A weighted least-squares problem in named coefficients."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..declarations.block import Array

_NUDGE = 1e-7
# Slopes are taken on this many rows at a time, which stay in the processor's cache.
_ROWS_A_BLOCK = 1000

Model = Callable[[dict[str, Any], Any], Array]
"""The fit at some rows of the data. It must broadcast over coefficients given as columns."""


@dataclass(frozen=True)
class Unknown:
    start: float
    size: float
    """How much it usually differs between tires."""
    low: float = -np.inf
    high: float = np.inf
    optional: bool = False
    """Whether it stays at its start if the data cannot fix it."""


def rms(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))


@dataclass(frozen=True)
class Problem:
    """A point holds each coefficient in units of its usual size."""

    model: Model
    data: Array
    unknowns: dict[str, Unknown]
    rows: Any
    weights: Array

    def part(self, name: str) -> Array:
        return np.array([getattr(unknown, name) for unknown in self.unknowns.values()], float)

    def values(self, point: Array) -> dict[str, float]:
        return dict(zip(self.unknowns, (point * self.part("size")).tolist(), strict=True))

    def weighted(self, weights_of_rows: Array) -> Self:
        weights = np.ones(len(self.data))
        weights[self.rows] = weights_of_rows
        return replace(self, weights=weights)

    def holding(self, names: list[str]) -> Self:
        """With these coefficients at their starts."""
        held = {name: float(self.unknowns[name].start) for name in names}
        unknowns = {name: unknown for name, unknown in self.unknowns.items() if name not in held}
        return replace(
            self, model=lambda free, rows: self.model(free | held, rows), unknowns=unknowns
        )

    def errors(self, point: Array) -> Array:
        return np.asarray(self.model(self.values(point), self.rows) - self.data[self.rows])

    def residuals(self, point: Array) -> Array:
        return np.asarray(self.errors(point) * self.weights[self.rows])

    def misfit(self, point: Array) -> float:
        return rms(self.residuals(point))

    def slopes(self, point: Array) -> Array:
        """Of the residuals, as (row, coefficient)."""
        points = point + _NUDGE * np.eye(len(point) + 1, len(point), -1)
        free = dict(zip(self.unknowns, (points * self.part("size")).T[..., None], strict=True))
        blocks = []
        for rows in np.array_split(self.rows, -(-len(self.rows) // _ROWS_A_BLOCK)):
            fits = np.broadcast_to(self.model(free, rows), (len(points), len(rows)))
            blocks.append((fits[1:] - fits[0]) * (self.weights[rows] / _NUDGE))
        return np.hstack(blocks).T

    def descend(self, point: Array, anchor: Array, pull: float, evaluations: int) -> Array:
        """A pull towards the anchor, as weak as one noisy point, holds what the data leave free."""
        from scipy.optimize import least_squares

        scale = abs(self.data).max()
        found = least_squares(
            lambda x: np.append(self.residuals(x), pull * (x - anchor)) / scale,
            point,
            lambda x: np.vstack([self.slopes(x), pull * np.eye(len(x))]) / scale,
            (self.part("low") / self.part("size"), self.part("high") / self.part("size")),
            # A step that gains under a hundredth of one point's variance is not worth another.
            ftol=max(0.01 / len(self.rows), 1e-5),
            xtol=1e-12,
            gtol=1e-14,
            max_nfev=evaluations,
        )
        return np.asarray(found.x)
