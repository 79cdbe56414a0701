"""The car behind the page: changed, solved and written back without touching a file."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..config.config import Config
from ..config.load import load_resolved
from ..config.output_sections import Output
from ..config.written import standalone_yaml, yaml_naming_files, yaml_on_base
from ..container import is_hdf5
from ..declarations.methods import COMPILED, DEFAULT_RTOL
from ..errors import SolverError
from ..plots.chart import Trace
from ..plots.detail import ENOUGH_ROWS, around_steps
from ..results.remarks import remarks_on
from ..results.run import Run
from ..simulation.single import simulate
from ..studies.ranges import Ranges
from .sliders import sliders_for

Changes = Mapping[str, float]
"""Values in SI, by key."""

EVEN_ROWS = 200


def _on_quick_solver(config: Config) -> Config:
    """Solvers agree to the digits shown, unless the config loosens them or cuts them short."""
    tolerances = (config[f"solver.{name}"] or 0 for name in ("rtol", "atol"))
    if max(tolerances) > DEFAULT_RTOL[COMPILED] or config["solver.max_steps"]:
        return config
    return config.with_values({"solver.method": COMPILED})


def _solved(config: Config, output: Output) -> tuple[Run, list[str]]:
    try:
        return simulate(replace(config, output=output)), []
    except SolverError as failure:
        return failure.run, [str(failure)]


class Car:
    def __init__(self, path: Path, config: Config, ranges: Ranges) -> None:
        self.path, self._source, self._is_stored = path, config.source, is_hdf5(path)
        # An override reads a config's files again, so their contents go into it now.
        self._config = load_resolved(replace(config, design=None))
        self.sliders = sliders_for(self._config, ranges)
        self.first_changes = {
            slider.key: slider.to_si(slider.start)
            for slider in self.sliders
            if not isinstance(self._config[slider.key], float)
        }
        self.first_solution = self.solve(self.first_changes)

    def solve(self, changes: Changes) -> tuple[Trace, list[str]]:
        """The run, at its solver's own steps, and what to say of it. Raises `InputError`."""
        config = _on_quick_solver(self._config.with_overrides(changes))
        run, failures = _solved(config, Output())
        if not failures and len(run.time) < ENOUGH_ROWS / 3:
            times = np.union1d(around_steps(run.time), np.linspace(0, run.time[-1], EVEN_ROWS))
            fine, _ = _solved(replace(config, measured={}), Output(times=times))
            run = replace(run, time=fine.time, signals=fine.signals)
        return Trace("now", run), failures + remarks_on(run)

    def yaml(self, changes: Changes) -> str:
        """A config that needs no other file, unless its tables are too long for that."""
        config = self._config.with_overrides(changes)
        if text := standalone_yaml(config):
            return text
        if self._is_stored:
            return yaml_on_base(config, self.path)
        return yaml_naming_files(replace(config, source=self._source))
