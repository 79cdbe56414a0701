"""The time of every Python entry point, warm, on small and large inputs."""

import tempfile
import timeit
from collections.abc import Callable
from contextlib import chdir
from typing import Any

import numpy as np
from inputs import TIRE, write_inputs

import vehsim
from vehsim.config.text.tree import entry_from
from vehsim.config.tire.section import read_tire
from vehsim.kernels.tire.cells import interpreted_tire
from vehsim.kernels.tire.forces import all_forces, straight_fx

Calls = dict[str, Callable[[], Any]]

SECONDS_A_CALL = 1.0


def car_calls() -> Calls:
    radau, drive = vehsim.load("reference.yaml"), vehsim.load("drive.yaml")
    rodas = vehsim.load(radau, {"solver.method": "Rodas5P"})
    run, long_run, model = vehsim.simulate(rodas), vehsim.simulate(drive), vehsim.Model(radau)
    short_drive = vehsim.load(drive, {"stop.time": 180})
    run.save("run.h5"), long_run.save("drive.h5")
    return {
        "`load`": lambda: vehsim.load("reference.yaml"),
        "`load`, a config with an override": lambda: vehsim.load(radau, {"drive.torque": 600}),
        "`load`, a log of 180,000 rows": lambda: vehsim.load("drive.yaml"),
        "`simulate` on Radau": lambda: vehsim.simulate(radau),
        "`simulate` on Rodas5P": lambda: vehsim.simulate(rodas),
        "`simulate`, 180 s of the log": lambda: vehsim.simulate(short_drive),
        "`simulate`, 1,800 s of it": lambda: vehsim.simulate(drive),
        "`run.save`": lambda: run.save("run.h5"),
        "`run.save`, 1,800 s": lambda: long_run.save("drive.h5"),
        "`read`": lambda: vehsim.read("run.h5"),
        "`read`, 1,800 s": lambda: vehsim.read("drive.h5"),
        "`run.to_xarray`": run.to_xarray,
        "`Model`": lambda: vehsim.Model(radau),
        "`model.rhs`": lambda: model.rhs(0.0, model.y0),
        "`model.jacobian`": lambda: model.jacobian(0.0, model.y0),
        "`model.outputs`": lambda: model.outputs(0.0, model.y0),
    }


def batch_calls() -> Calls:
    config = vehsim.load("reference.yaml")

    def many(count: int, **options: Any) -> Callable[[], Any]:
        torques = {"drive.torque": np.linspace(200, 900, count)}
        return lambda: vehsim.simulate_many(config, torques, **options)

    return {
        "`simulate_many`, 10 cases": many(10),
        "`simulate_many`, 100,000": many(100_000),
        "the same on two workers": many(100_000, workers=2),
        "the same with `speed`": many(100_000, signals=["speed"]),
        "the same with `slip`": many(100_000, signals=["slip"]),
        "the same with `peak_slip`": many(100_000, metrics=["peak_slip"]),
        "`to_pandas`, 100,000": many(100_000)().to_pandas,
    }


def tire_calls() -> Calls:
    rng, tire = np.random.default_rng(0), vehsim.load_tire("tire.tir")
    fz, (kappa, alpha) = rng.uniform(500, 6000, 10**6), rng.uniform(-0.3, 0.3, (2, 10**6))
    # Called from Python, the kernels are the same formulas in NumPy.
    in_numpy = interpreted_tire(read_tire(entry_from({"coefficients": TIRE})))
    slips = np.linspace(-0.3, 0.3, 61)
    forces = rng.normal(tire.fx(3000, slips), 60)
    return {
        "`load_tire`": lambda: vehsim.load_tire("tire.tir"),
        "`tire.fx`, one point": lambda: tire.fx(3000.0, 0.1),
        "`tire.forces`, one point": lambda: tire.forces(3000.0, 0.1, 0.05, 0.0),
        "`tire.fx`, a million": lambda: tire.fx(fz, kappa),
        "the same formulas in NumPy": lambda: straight_fx(in_numpy, fz, kappa),
        "`tire.forces`, a million": lambda: tire.forces(fz, kappa, alpha),
        "those formulas in NumPy": lambda: all_forces(in_numpy, fz, kappa, alpha),
        "`fit_curve`, 61 points": lambda: vehsim.fit_curve(slips, forces),
        "`fit_tire`, 300 rows": lambda: vehsim.fit_tire("rig.csv"),
    }


def milliseconds(call: Callable[[], Any]) -> float:
    call()
    once = timeit.timeit(call, number=1)
    number = max(1, int(0.01 / once))
    repeats = max(3, int(SECONDS_A_CALL / (number * once)))
    return 1e3 * min(timeit.repeat(call, number=number, repeat=repeats)) / number


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_inputs()
        print("| Call | Milliseconds |\n|---|--:|")
        for title, timed in (car_calls() | batch_calls() | tire_calls()).items():
            print(f"| {title} | {milliseconds(timed):.3g} |", flush=True)
