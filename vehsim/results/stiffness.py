"""The result of a stiffness study."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from ..config.config import Config
from ..config.stored import stored_config
from ..container import decoded
from ..declarations.block import Array
from . import hdf5
from . import stiffness_file as layout
from .files import Destination, check_destination
from .names import describe
from .stiffness_parts import Diagnosis, Trial, Variation

# Advice keeps this far inside the accuracy, and holds the force to this many times it.
MARGIN, FORCE_PER_ACCURACY = 0.7, 1000


@dataclass(frozen=True, repr=False)
class Stiffness:
    """How stiff a run is, and each solver's error and cost on it."""

    config: Config
    accuracy: float
    diagnosis: Diagnosis
    reference_error: float
    """How far a second method is from the reference."""
    trials: list[Trial]
    step_times: dict[str, Array]
    """For some methods, the times at which their steps ended."""
    variation: Variation | None = None
    """The effect of `vary`, if that was given."""

    def __repr__(self) -> str:
        return f"<Stiffness: {self.diagnosis.verdict}>"

    def sufficient(self, method: str) -> Trial | None:
        """A method's loosest trial that reaches the accuracy, as do all its tighter ones."""
        found = None
        for trial in reversed([t for t in self.trials if t.method == method and t.finished]):
            if max(trial.error / MARGIN, trial.force_error / FORCE_PER_ACCURACY) > self.accuracy:
                break
            found = trial
        return found

    @property
    def advice(self) -> Trial | None:
        """The fastest trial that reaches the accuracy, if the reference is good enough to tell."""
        if not self.reference_error < self.accuracy:
            return None
        candidates = filter(None, map(self.sufficient, {trial.method for trial in self.trials}))
        return min(candidates, key=lambda trial: trial.seconds, default=None)

    def trial_columns(self) -> dict[str, Any]:
        """`trials` as an array for each field."""
        return {
            part.name: np.array([getattr(trial, part.name) for trial in self.trials])
            for part in fields(Trial)
        }

    def save(self, path: Destination, *, force: bool = False) -> None:
        """Write HDF5. Replacing anything but an earlier stiffness study needs `force`."""
        attributes = {name: getattr(self.diagnosis, name) for name in layout.DIAGNOSIS_ATTRIBUTES}
        attributes |= {"accuracy": self.accuracy, "reference_error": self.reference_error}
        variables, quantities = layout.diagnosis_variables(self.diagnosis), dict(layout.QUANTITIES)
        variables |= layout.trial_variables(self.trial_columns())
        variables |= layout.step_variables(self.step_times)
        if self.variation:
            attributes["varied_key"] = self.variation.key
            quantities["varied"] = describe(self.variation.key)
            variables |= layout.variation_variables(self.variation)
        with hdf5.new_file(check_destination(path, "stiffness", force)) as file:
            hdf5.stamp(file, "stiffness", self.config, attributes)
            hdf5.write_variables(file, variables, quantities)

    @classmethod
    def from_file(cls, file: Any) -> Self:
        data = {name: decoded(dataset[()]) for name, dataset in hdf5.datasets(file).items()}
        notes = hdf5.attributes(file)
        return cls(
            stored_config(file),
            notes["accuracy"],
            layout.read_diagnosis(data, notes),
            notes["reference_error"],
            layout.read_trials(data),
            layout.read_steps(data),
            layout.read_variation(data, notes["varied_key"]) if "varied" in data else None,
        )
