"""A stiffness study's parts as HDF5 variables, and back."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from ..container import encoded
from ..declarations.block import Array, Quantity
from ..declarations.outputs import METRICS
from .hdf5 import Variable
from .stiffness_modes import forced_rates
from .stiffness_parts import Diagnosis, Trial, Variation

Variables = dict[str, Variable]

DIAGNOSIS_ATTRIBUTES = ("decay_integral", "implicit_steps", "level", "cause")
QUANTITIES = {
    "mode": Quantity("1", "Eigenvalue, from the most negative"),
    "eigenvalue_real": Quantity("1/s", "Real part of the Jacobian's eigenvalue"),
    "eigenvalue_imaginary": Quantity("1/s", "Imaginary part of the Jacobian's eigenvalue"),
    "unstable_from": Quantity("s", "Start of an unstable stretch"),
    "unstable_to": Quantity("s", "End of an unstable stretch"),
    "trial_error": Quantity("1", "Largest error in a state, over its size"),
    "trial_force_error": Quantity("1", "Largest error in the tire force, over its size"),
    "trial_seconds": Quantity("s", "Best wall time"),
    **{f"trial_{name}": quantity for name, quantity in METRICS.items()},
    "step_time": Quantity("s", "Time at which a step ended"),
    "varied_fastest_eigenvalue": Quantity("1/s", "Most negative real part"),
    "varied_decay_integral": Quantity("1", "Integral of the fastest decay rate"),
    "varied_forced_steps": Quantity("1", "Steps that stability forces on RK45"),
    "varied_seconds": Quantity("s", "Best wall time"),
    "varied_steps": METRICS["steps"],
}
_VARIED = ("fastest_eigenvalue", "decay_integral", "forced_steps", "seconds", "steps")


def _along(*dimensions: str, **columns: Any) -> Variables:
    """Empty columns are left out, since not every reader takes them."""
    arrays = {name: np.asarray(column) for name, column in columns.items() if len(column)}
    return {name: (dimensions[: a.ndim], encoded(a)) for name, a in arrays.items()}


def diagnosis_variables(diagnosis: Diagnosis) -> Variables:
    eigenvalues, (starts, ends) = diagnosis.eigenvalues, np.reshape(diagnosis.unstable, (-1, 2)).T
    return {
        **_along("time", time=diagnosis.time),
        **_along("mode", mode=range(eigenvalues.shape[1])),
        **_along(
            "time", "mode", eigenvalue_real=eigenvalues.real, eigenvalue_imaginary=eigenvalues.imag
        ),
        **_along("unstable_from", unstable_from=starts, unstable_to=ends),
    }


def read_diagnosis(data: Mapping[str, Any], attributes: Mapping[str, Any]) -> Diagnosis:
    stretches = zip(data.get("unstable_from", ()), data.get("unstable_to", ()), strict=True)
    return Diagnosis(
        time=data["time"],
        eigenvalues=data["eigenvalue_real"] + 1j * data["eigenvalue_imaginary"],
        unstable=[(float(start), float(end)) for start, end in stretches],
        **{name: attributes[name] for name in DIAGNOSIS_ATTRIBUTES},
    )


def trial_variables(columns: Mapping[str, Array]) -> Variables:
    named = {f"trial_{name}": column for name, column in columns.items()}
    return _along("trial", trial=range(len(columns["rtol"])), **named)


def read_trials(data: Mapping[str, Any]) -> list[Trial]:
    columns = [data[f"trial_{part.name}"].tolist() for part in fields(Trial)]
    return [Trial(*row) for row in zip(*columns, strict=True)]


def step_variables(step_times: Mapping[str, Array]) -> Variables:
    methods = [method for method, times in step_times.items() for _ in times]
    times = np.concatenate([[], *step_times.values()])
    return _along("step", step=range(len(times)), step_method=methods, step_time=times)


def read_steps(data: Mapping[str, Any]) -> dict[str, Array]:
    methods = dict.fromkeys(map(str, data.get("step_method", ())))
    return {method: data["step_time"][data["step_method"] == method] for method in methods}


def variation_variables(varied: Variation) -> Variables:
    columns = {f"varied_{name}": getattr(varied, name) for name in _VARIED}
    methods = _along("method", method=varied.methods)
    return methods | _along("varied", "method", varied=varied.values, **columns)


def read_variation(data: Mapping[str, Any], key: str) -> Variation:
    columns = {name: data[f"varied_{name}"] for name in _VARIED if f"varied_{name}" in data}
    # A file without the forced steps took every eigenvalue as real.
    columns.setdefault("forced_steps", forced_rates(-columns["decay_integral"], "RK45"))
    return Variation(key, data["varied"], data["method"].tolist(), **columns)
