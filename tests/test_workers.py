"""Workers keep to the granted cores, and none outlives its work."""

import threading
from concurrent.futures import CancelledError

import numpy as np
import pytest
from support import case

import vehsim
from vehsim.simulation.workers import granted_cores, in_parallel


def test_an_error_stops_and_awaits_the_other_threads():
    # Minutes of work, unless it is cancelled.
    wave = {"amplitude": 100, "angular_frequency": 1000}
    endless = case("reference", {"drive.torque": wave, "stop.time": 2e4})
    both_began, ended = threading.Barrier(2), []

    def task(fails):
        both_began.wait()
        if fails:
            raise OSError("no space")
        try:
            vehsim.simulate_many(endless, {"vehicle.mass": np.linspace(250, 350, 64)})
        except CancelledError:
            ended.append(threading.current_thread())

    with pytest.raises(OSError, match="no space"):
        list(in_parallel(task, [(False,), (True,)], 2, compiled=True))
    assert [thread.is_alive() for thread in ended] == [False]


@pytest.mark.parametrize(
    ("quota", "slurm", "cores"),
    [
        (1, {}, 1),
        (64, {}, 64),
        (64, {"SLURM_CPUS_ON_NODE": "1"}, 1),
        (64, {"SLURM_CPUS_ON_NODE": "8", "SLURM_CPUS_PER_TASK": "2"}, 2),
        (2, {"SLURM_CPUS_ON_NODE": "8"}, 2),
    ],
)
def test_the_least_grant_holds(monkeypatch, quota, slurm, cores):
    monkeypatch.setattr("joblib.cpu_count", lambda: quota)
    monkeypatch.setattr("os.environ", slurm)
    assert granted_cores() == cores
