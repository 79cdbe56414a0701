"""What a run's eigenvalues mean: the longest stable explicit step, and the modes that ring."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from ..declarations.block import Array

# From the imaginary axis to the negative real one, and beyond any explicit method's region.
_ANGLES, _RADII = np.linspace(np.pi / 2, np.pi, 361), np.arange(0.05, 8, 0.05)
_HALVINGS = 20
# With more damping than this, a mode overshoots by under 0.2%.
MOST_DAMPING = 0.9
# The zero eigenvalues carry this much rounding from the largest.
ROUNDING = 1e-5


@dataclass(frozen=True)
class Oscillation:
    """A mode that rings, at one time."""

    time: float
    frequency: float
    """In Hz, as the damped mode rings."""
    damping_ratio: float
    """Negative if it grows."""


@cache
def _stability_boundary(method: str) -> Array:
    """The h·|λ| at which a ray at each angle first leaves a method's stability region."""
    import scipy.integrate

    tableau = getattr(scipy.integrate, method)
    stages = tableau.n_stages
    a = np.zeros((stages, stages))
    a[:, : tableau.A.shape[1]] = tableau.A
    terms = (tableau.B @ np.linalg.matrix_power(a, k).sum(axis=1) for k in range(stages))
    growth, rays = np.polynomial.Polynomial([1, *terms]), np.exp(1j * _ANGLES)

    def stable(z: Any) -> Any:
        return abs(growth(z)) <= 1 + 1e-12

    step = _RADII[0]
    inside = step * stable(np.outer(rays, _RADII)).argmin(axis=1)
    for _ in range(_HALVINGS):
        step /= 2
        inside += step * stable((inside + step) * rays)
    return np.asarray(inside)


def forced_rates(eigenvalues: Any, method: str) -> Array:
    """The steps a second that each eigenvalue forces on an explicit method; 0 unless it decays."""
    reach = np.interp(abs(np.angle(eigenvalues)), _ANGLES, _stability_boundary(method))
    return np.where(np.real(eigenvalues) < 0, abs(eigenvalues) / reach, 0.0)


def typical_oscillations(time: Array, eigenvalues: Any) -> list[Oscillation]:
    """The modes that ring when the least damping has its median value, lowest frequency first."""
    size = abs(eigenvalues)
    frequency = eigenvalues.imag / (2 * np.pi)
    damping = -eigenvalues.real / np.maximum(size, 1e-300)
    rings = eigenvalues.imag > ROUNDING * size.max(axis=1, keepdims=True)
    rings &= abs(damping) < MOST_DAMPING
    cycles = np.trapezoid(frequency.max(axis=1, where=rings, initial=0), time)
    if cycles < 1:
        return []
    least, durations = damping.min(axis=1, where=rings, initial=1), np.gradient(time)
    median = np.quantile(least, 0.5, weights=durations * rings.any(axis=1), method="inverted_cdf")
    moment = np.argmax(least == median)
    modes = zip(frequency[moment, rings[moment]], damping[moment, rings[moment]], strict=True)
    return [Oscillation(float(time[moment]), float(f), float(d)) for f, d in sorted(modes)]
