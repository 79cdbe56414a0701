"""Writes the files that the benchmarks read into the present folder."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from workloads import CASES, REFERENCE

import vehsim

CONFIGS = CASES.parents[1] / "configs"
# An invented tire with pure, combined and aligning terms.
TIRE = {
    "FNOMIN": 3000,
    "UNLOADED_RADIUS": 0.3,
    "PCX1": 1.6,
    "PDX1": 1.2,
    "PDX2": -0.08,
    "PEX1": 0.3,
    "PEX2": 0.1,
    "PKX1": 24,
    "PKX3": 0.1,
    "PHX1": 0.001,
    "PVX1": 0.01,
    "PCY1": 1.35,
    "PDY1": 1.1,
    "PEY1": -0.5,
    "PKY1": -20,
    "PKY2": 1.8,
    "RBX1": 12,
    "RBX2": 9,
    "RCX1": 1,
    "RBY1": 9,
    "RBY2": 7,
    "RCY1": 1.05,
    "QBZ1": 9,
    "QCZ1": 1.2,
    "QDZ1": 0.1,
}


def write_csv(name: str, columns: dict[str, Any]) -> None:
    np.savetxt(name, np.transpose(list(columns.values())), "%.7g", ",", header=",".join(columns))


def write_config(name: str, **sections: Any) -> None:
    Path(name).write_text(json.dumps(sections))


def write_sweeps(rng: np.random.Generator) -> None:
    for name, count in (("small", 10), ("grid", 100)):
        axes = REFERENCE.axes.items()
        grid = {key: {"from": low, "to": high, "count": count} for key, (low, high, _) in axes}
        write_config(
            f"{name}.yaml", base="reference.yaml", solver={"rtol": 1e-6}, sweep={"grid": grid}
        )
    spread = {"road.friction": {"normal": [1, 0.05]}, "vehicle.mass": {"uniform": [260, 300]}}
    sample = {"count": 1_000_000, "parameters": spread}
    write_config("sobol.yaml", base="sprint.yaml", sweep={"sample": sample})
    ranges = REFERENCE.axes.items()
    write_csv("cases.csv", {key: rng.uniform(*axis[:2], 1_000_000) for key, axis in ranges})


def write_drive(rng: np.random.Generator) -> None:
    t = np.arange(180_001) / 100
    write_csv("log.csv", {"t": t, "torque": 150 + 300 * np.sin(t / 7) + rng.normal(0, 10, t.size)})
    write_config(
        "drive.yaml",
        base=str(CASES / "standing_start.yaml"),
        vehicle={"drag_area": 0.65, "rolling_resistance": 0.012},
        drive={"torque": {"file": "log.csv", "time": "t", "value": "torque"}},
        initial={"speed": 15},
        stop={"time": 1800},
        solver={"method": "Rodas5P"},
        output={"interval": 0.01},
    )


def write_powertrains(_: np.random.Generator) -> None:
    shutil.copy(CASES / "geared_sprint.yaml", "geared.yaml")
    shutil.copy(CASES / "pi_traction.yaml", "controlled.yaml")
    shutil.copy(CONFIGS / "electric_range.yaml", "range.yaml")
    speeds = np.tile(vehsim.load("range.yaml")["driver.speed"].values[:-1], 10)
    write_csv("cycles.csv", {"t": np.arange(len(speeds)), "v": speeds})
    target = {"file": "cycles.csv", "time": "t", "value": "v"}
    write_config("long_range.yaml", base="range.yaml", driver={"speed": target})
    write_config(
        "everything.yaml",
        base=str(CASES / "every_state.yaml"),
        drive={"throttle": None, "gearbox": {"shift_speed": 400}},
        driver={"speed": 15},
        controller={"period": 0.05, "law": "torque = demand"},
        battery={"power_limit": 8e4},
        sweep={"grid": {"vehicle.mass": {"from": 1300, "to": 1700, "count": 100}}},
    )


def write_tire(rng: np.random.Generator) -> None:
    tire = vehsim.load_tire({"coefficients": TIRE})
    tire.save("tire.tir")
    for name, rows in (("rig.csv", 300), ("large_rig.csv", 100_000)):
        fz, kappa = rng.choice([1500, 3000, 4500], rows), rng.uniform(-0.3, 0.3, rows)
        write_csv(name, {"fz": fz, "kappa": kappa, "fx": rng.normal(tire.fx(fz, kappa), 60)})


def write_inputs() -> None:
    shutil.copy(CASES / "reference.yaml", "reference.yaml")
    shutil.copy(CONFIGS / "formula_student.yaml", "sprint.yaml")
    for write in (write_sweeps, write_drive, write_powertrains, write_tire):
        write(np.random.default_rng(0))


if __name__ == "__main__":
    write_inputs()
