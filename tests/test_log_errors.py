"""Errors against measured logs, on a car whose motion has a closed form."""

import numpy as np
import pytest

import vehsim
from vehsim.cli.run_summary import print_run

CAR = {
    "vehicle": {
        "mass": 1000,
        "wheelbase": 2.5,
        "com_height": 0.3,
        "wheel_radius": 0.3,
        "wheel_inertia": 0.001,
        "rear_weight_fraction": 0.7,
    },
    "tire": {"model": "constant", "surface": "dry"},
    "drive": {"torque": 1500},
    "stop": {"time": 4},
}
TIMES = np.linspace(0, 4, 17)
BY_TIME = {"time": TIMES, "value": 5 * TIMES}
BY_DISTANCE = {"distance": 2.5 * TIMES**2, "value": 5 * TIMES}


@pytest.mark.parametrize(
    "more",
    [{}, {"output.interval": 3}, {"output.steps": True}, {"stop": {"time": 1e5, "distance": 40}}],
)
def test_a_log_over_distance_is_met_whatever_the_output(more):
    run = vehsim.simulate(vehsim.load(CAR, {"measured.speed": BY_DISTANCE} | more))
    assert run["samples_speed"] == 17
    assert run["rmse_speed"] < 1e-3


def test_a_batch_compares_each_case_as_it_would_alone():
    logs = {"speed": BY_DISTANCE, "acceleration": BY_TIME, "solver.method": "Rodas5P"}
    car = vehsim.load(CAR, {k if "." in k else f"measured.{k}": v for k, v in logs.items()})
    torques = np.array([0.0, 960, 2000])
    batch = vehsim.simulate_many(car, {"drive.torque": torques})
    assert batch["samples_speed"].tolist() == [1, 13, 17]
    # At a given distance, speed goes with the root of the acceleration.
    expected = 0.2 * np.sqrt(np.mean(BY_DISTANCE["value"][:13] ** 2))
    assert batch["rmse_speed"][1] == pytest.approx(expected, rel=1e-3)
    for i, torque in enumerate(torques):
        run = vehsim.simulate(car.with_overrides({"drive.torque": torque}))
        for name in ("rmse_speed", "samples_speed", "rmse_acceleration", "samples_acceleration"):
            assert batch[name][i] == pytest.approx(run[name], rel=1e-12, nan_ok=True)


@pytest.mark.parametrize("log", [BY_TIME, BY_DISTANCE])
def test_an_error_says_how_many_samples_it_rests_on(log, capsys):
    print_run(vehsim.simulate(vehsim.load(CAR, {"measured.speed": log, "stop.speed": 11})), False)
    assert "from 9 of 17 samples" in capsys.readouterr().out
    run = vehsim.simulate(vehsim.load(CAR, {"measured.speed": log, "stop.speed": 1}))
    print_run(run, False)
    assert np.isnan(run["rmse_speed"])
    assert "met 1 of the log's samples" in capsys.readouterr().out
