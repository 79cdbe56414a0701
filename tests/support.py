"""Cars and comparisons that many tests use."""

import signal
import sys
from pathlib import Path

import numpy as np

import vehsim

ROOT = Path(__file__).parents[1]
CASES = ROOT / "tests" / "cases"
CASE_NAMES = sorted(path.stem for path in CASES.glob("*.yaml"))
REFERENCE, SPRINT = CASES / "reference.yaml", CASES / "sprint_75m.yaml"
SOLVERS = ["Radau", "BDF", "Rodas5P"]
STATES = ["position", "speed", "wheel_angle", "wheel_speed"]
COMMAND = [sys.executable, "-m", "vehsim"]
IN_THE_FOREGROUND = {
    "start_new_session": True,
    "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
}
INTERRUPTED = "Interrupted. A sweep resumes from its finished shards."

# An invented tire with every kind of term.
FULL_TIRE = {
    "FNOMIN": 3000,
    "UNLOADED_RADIUS": 0.3,
    "FZMIN": 500,
    "FZMAX": 6000,
    "VXLOW": 1,
    "KPUMIN": -1,
    "KPUMAX": 1,
    "ALPMIN": -0.3,
    "ALPMAX": 0.3,
    "NOMPRES": 2e5,
    "INFLPRES": 2.3e5,
    "PCX1": 1.6,
    "PDX1": 1.2,
    "PDX2": -0.08,
    "PDX3": 2,
    "PEX1": 0.3,
    "PEX2": 0.1,
    "PEX4": 0.1,
    "PKX1": 24,
    "PKX2": 1,
    "PKX3": 0.1,
    "PHX1": 0.001,
    "PVX1": 0.01,
    "PPX1": -0.3,
    "PPX3": -0.1,
    "PCY1": 1.35,
    "PDY1": 1.1,
    "PDY2": -0.1,
    "PEY1": -0.5,
    "PKY1": -20,
    "PKY2": 1.8,
    "PKY6": -1,
    "RBX1": 12,
    "RBX2": 9,
    "RCX1": 1,
    "RBY1": 9,
    "RBY2": 7,
    "RCY1": 1.05,
    "RVY1": 0.02,
    "QBZ1": 9,
    "QBZ9": 15,
    "QCZ1": 1.2,
    "QDZ1": 0.1,
    "QDZ6": 0.002,
    "QEZ1": -1.5,
    "SSZ1": 0.02,
}


def case(name, overrides=None):
    return vehsim.load(CASES / f"{name}.yaml", overrides)


def run_case(name, method, overrides=None):
    return vehsim.simulate(case(name, {"solver.method": method} | (overrides or {})))


def sedan(method, overrides):
    """The standing start's car at rest on the dry surface, with no drive."""
    plain = {"tire": {"model": "constant", "surface": "dry"}, "drive.torque": 0}
    return vehsim.simulate(
        vehsim.load(case("standing_start", plain), {"solver.method": method} | overrides)
    )


def expected(name):
    return np.genfromtxt(CASES / f"{name}.csv", delimiter=",", names=True)


def error(values, reference):
    """The largest difference, over the reference's largest magnitude."""
    return np.nanmax(abs(values - reference)) / np.nanmax(abs(reference))


def energy_terms(run):
    """The drive work, and minus each place that it goes. They sum to 0."""
    sinks = ["kinetic_energy", "potential_energy", "slip_loss", "drag_loss", "rolling_loss"]
    sinks += ["brake_loss", "clutch_loss", "shaft_loss"]
    return [run["drive_work"], *(-run[sink] for sink in sinks if sink in run)]


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def assert_same_bits(first, second):
    assert list(first.columns) == list(second.columns)
    for name in first.columns:
        assert first[name].tobytes() == second[name].tobytes(), name
