"""The parts of a stiffness study: its diagnosis, its trials, and a key's effect."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..declarations.block import Array
from ..declarations.methods import EXPLICIT, IMPLICIT
from .stiffness_modes import Oscillation, forced_rates, typical_oscillations

OUT_OF_BUDGET = "budget"


@dataclass(frozen=True)
class Diagnosis:
    """The Jacobian's eigenvalues along a run, and what they mean."""

    time: Array
    eigenvalues: Any
    """(time, state), complex, from the most negative real part."""
    decay_integral: float
    """∫|λ|dt of the fastest decaying mode."""
    implicit_steps: int
    """Those that Rodas5P takes at rtol 1e-6."""
    level: str
    """"not stiff", "mildly stiff", "stiff" or "very stiff"."""
    cause: str
    """The force that is most to blame, in words."""
    unstable: list[tuple[float, float]]
    """The start and end of each stretch of time in which a disturbance grows."""

    @property
    def fastest_eigenvalue(self) -> float:
        """The most negative real part, in 1/s."""
        return float(self.eigenvalues.real.min())

    @property
    def fastest_at(self) -> float:
        """The time of `fastest_eigenvalue`."""
        return float(self.time[self.eigenvalues[:, 0].real.argmin()])

    @property
    def oscillations(self) -> list[Oscillation]:
        """The modes that ring at a typical moment, from the lowest frequency."""
        return typical_oscillations(self.time, self.eigenvalues)

    def forced_rate(self, method: str) -> Array:
        """At each time, the steps a second that stability forces on an explicit method."""
        return np.asarray(forced_rates(self.eigenvalues, method).max(axis=1))

    @property
    def explicit_steps(self) -> dict[str, int]:
        """The steps that stability alone forces on each explicit method."""
        return {
            method: round(float(np.trapezoid(self.forced_rate(method), self.time)))
            for method in EXPLICIT
        }

    @property
    def verdict(self) -> str:
        """The level, the cause and the steps, in two sentences."""
        forced = self.explicit_steps["RK45"]
        cause = "" if self.level == "not stiff" else f", because of {self.cause}"
        return (
            f"This run is {self.level}{cause}. Stability alone forces about {forced:,} steps on "
            f"RK45, where Rodas5P takes {self.implicit_steps:,} at rtol 1e-6."
        )


@dataclass(frozen=True)
class Trial:
    """One solver at one tolerance. `status` is the run's outcome, or "budget"."""

    method: str
    rtol: float
    atol: float
    status: str
    error: float = math.nan
    """The largest in a state or the end time, over that quantity's size."""
    force_error: float = math.nan
    """The largest in the tire force, over its size."""
    seconds: float = math.nan
    steps: int = 0
    rhs_calls: int = 0
    jacobians: int = 0
    factorisations: int = 0
    root_iterations: int = 0

    @property
    def finished(self) -> bool:
        """Whether it reached the end, and so has an error."""
        return not math.isnan(self.error)


@dataclass(frozen=True)
class Variation:
    """Stiffness and cost over one key. Costs are (value, method), and NaN if out of budget."""

    key: str
    values: Array
    methods: list[str]
    fastest_eigenvalue: Array
    decay_integral: Array
    forced_steps: Array
    """On RK45, by stability alone."""
    seconds: Array
    steps: Array

    @property
    def crossover(self) -> str:
        """Where SciPy's implicit solvers beat its explicit ones: like against like."""
        seconds = np.nan_to_num(self.seconds, nan=np.inf)
        implicit, explicit = (
            seconds.min(axis=1, where=np.isin(self.methods, family), initial=np.inf)
            for family in (IMPLICIT, EXPLICIT)
        )
        compared = np.isfinite(np.minimum(implicit, explicit))
        values, wins = self.values[compared], (implicit < explicit)[compared]
        if not compared.any():
            return "No SciPy solver finished within its budget."
        if wins.all() or not wins.any():
            faster = "implicit" if wins[0] else "explicit"
            return f"SciPy's {faster} solvers are faster over the whole range."
        changes = [
            f"{'start' if wins[i + 1] else 'cease'} to beat its explicit ones "
            f"between {values[i]:.4g} and {values[i + 1]:.4g}"
            for i in np.flatnonzero(np.diff(wins))
        ]
        return f"As {self.key} rises, SciPy's implicit solvers {', and '.join(changes)}."
