"""How long a calibration of three keys to a 4 s log takes, and how often its intervals hold.

python benchmarks/calibration.py            the times
python benchmarks/calibration.py coverage   200 seeded logs for each kind of noise
"""

import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np
from scipy.signal import butter, lfilter

import vehsim

CAR = Path(__file__).parents[1] / "configs" / "formula_student.yaml"
TRUTH = {"road.friction": 0.87, "vehicle.drag_area": 1.45, "drive.efficiency": 0.9}
BOUNDS = {"road.friction": (0.5, 1.3), "vehicle.drag_area": (0, 4), "drive.efficiency": (0.6, 1)}
RATE, LOGS, REPEATS = 100, 200, 3
# The cut-off of a logger's second-order Butterworth filter, in Hz.
FILTERS = {"white": None, "filtered at 10 Hz": 10, "filtered at 3 Hz": 3}


def noisy(run, seed, cut_off):
    """The speed with noise of 1% of its peak."""
    noise = np.random.default_rng(seed).normal(size=len(run.time) + 100 * RATE)
    if cut_off:
        noise = lfilter(*butter(2, cut_off, fs=RATE), noise)
    return run["speed"] + 0.01 * run["max_speed"] * noise[-len(run.time) :] / noise.std()


def print_times(run):
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log.csv"
        rows = np.column_stack([run.time, noisy(run, 0, None)])
        np.savetxt(log, rows, delimiter=",", header="t,v")
        measured = {"file": str(log), "time": "t", "value": "v"}
        command = [sys.executable, "-m", "vehsim", "calibrate", CAR, f"measured.speed={measured}"]
        command += [f"--vary={key}={low}:{high}" for key, (low, high) in BOUNDS.items()]
        config = vehsim.load(CAR, {"measured.speed": measured})
        for name, work in {
            "vehsim.calibrate": lambda: vehsim.calibrate(config, BOUNDS),
            "vehsim calibrate": lambda: subprocess.run(command, check=True, capture_output=True),
        }.items():
            print(f"{name}: {min(timeit.repeat(work, number=1, repeat=REPEATS)):.2f} s")


def print_coverage(run):
    for name, cut_off in FILTERS.items():
        held, alarms = dict.fromkeys(TRUTH, 0), 0
        for seed in range(LOGS):
            log = {"time": run.time, "value": noisy(run, seed, cut_off)}
            found = vehsim.calibrate(vehsim.load(CAR, {"measured.speed": log}), BOUNDS)
            alarms += found.logs[0].pattern is not None
            for key, estimate in found.estimates.items():
                held[key] += estimate.low <= TRUTH[key] <= estimate.high
        shares = ", ".join(f"{key} {count / LOGS:.1%}" for key, count in held.items())
        print(f"{name}: {shares}; called not noise {alarms / LOGS:.1%}", flush=True)


if __name__ == "__main__":
    truth = vehsim.simulate(vehsim.load(CAR, TRUTH | {"output.interval": 1 / RATE}))
    (print_coverage if sys.argv[1:] == ["coverage"] else print_times)(truth)
