"""Python's part between the steps of one run: it notes the shifts, and may be the controller."""

import math
from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any

from ..declarations.block import Array
from ..declarations.keys import MEMORY, PARAMETER
from ..declarations.law import OUTPUTS
from ..declarations.options import names_under
from ..declarations.outputs import CONTROLLER_SIGNAL, FAILED
from ..errors import InputError, suggestion
from ..kernels.lanes.primitives import LANES
from ..results.run import GearChange
from .job import Job
from .law_cells import INPUT_CELLS, OUTPUT_CELLS, OUTPUT_FLAGS
from .layout import row, rows_of

ControlFunction = Callable[[Any], Mapping[str, float]]

_SHIFTS, _SAMPLES, _STATUS = LANES * rows_of(["shifts", "car.held.samples", "status"])
_GEAR_CHANGE = LANES * rows_of(["step.start", "step.first.0", "step.first.1", "car.held.gear"])


def _number(name: str, result: Any) -> float:
    try:
        return float(result)
    except (TypeError, ValueError):
        raise InputError(
            f"the controller gave {name} = {result!r:.80}, which is not a number"
        ) from None


class _PythonController:
    """Gives a function a law's inputs, parameters and memory, and holds what it gives back."""

    def __init__(self, job: Job, function: ControlFunction) -> None:
        values = job.config.values
        memory = {name: job.held[CONTROLLER_SIGNAL + name] for name in names_under(MEMORY, values)}
        self._job, self._function, self._outputs = job, function, set[str]()
        self._parameters = {n: values[PARAMETER + n] for n in names_under(PARAMETER, values)}
        self._memory_names, self._names = [*memory], [*INPUT_CELLS, *memory]
        self._read = LANES * rows_of([*INPUT_CELLS.values(), *memory.values()])
        self._written = {
            name: LANES * row(place) for name, place in (OUTPUT_CELLS | memory).items()
        }

    def _check(self, results: Any, memory: Array) -> None:
        outputs = set(OUTPUTS) & results.keys() if isinstance(results, Mapping) else set()
        if not outputs:
            raise InputError(
                f"the controller gave {results!r:.80}. It must give a dict with torque, "
                "rear_brake or both."
            )
        for name in results.keys() - self._written.keys():
            known = suggestion(str(name), self._written)
            raise InputError(f"the controller gave {name}, which is no output or memory. {known}")
        if not self._outputs:
            self._outputs = outputs
            for name, flag in OUTPUT_FLAGS.items():
                self._job.layout.set(flag, name in outputs)
                memory[LANES * row(flag)] = name in outputs
        if outputs != self._outputs:
            raise InputError("the controller must give the same outputs at every sample")

    def sample(self, memory: Array) -> None:
        inputs = dict(zip(self._names, memory[self._read].tolist(), strict=True))
        results = self._function(car := SimpleNamespace(**self._parameters, **inputs))
        self._check(results, memory)
        assigned = {name: getattr(car, name) for name in self._memory_names}
        for name, result in {**assigned, **results}.items():
            memory[self._written[name]] = value = _number(name, result)
            if not math.isfinite(value):
                memory[_STATUS] = FAILED


class Watcher:
    def __init__(self, job: Job, function: ControlFunction | None) -> None:
        self.gear_changes: list[GearChange] = []
        self._controller, self._samples = function and _PythonController(job, function), 0.0

    def look(self, memory: Array) -> None:
        if memory[_SHIFTS] > len(self.gear_changes):
            *place, gear = memory[_GEAR_CHANGE].tolist()
            self.gear_changes.append(GearChange._make([*place, int(gear)]))
        if self._controller and memory[_SAMPLES] > self._samples:
            self._samples = memory[_SAMPLES]
            self._controller.sample(memory)
