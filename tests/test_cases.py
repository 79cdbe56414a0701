"""Whole runs against independent trajectories and closed forms."""

from functools import cache

import numpy as np
import pytest
from energy import imbalance
from random_cars import random_car, solver_difference
from support import CASE_NAMES, SOLVERS, STATES, energy_terms, error, expected, run_case, sedan

ENDINGS = {
    "wheelie": "front_lift",
    "sprint_75m": "distance",
    "locked_stop": "speed",
    "peak_tire": "speed",
    "clutch_dump": "speed",
    "sampled_brake": "speed",
    **dict.fromkeys(["geared_sprint", "wet_launch", "pi_traction", "battery_sprint"], "distance"),
}
PEAKS = ["peak_slip", "peak_acceleration", "max_rear_load", "max_speed"]
PEAKS += ["peak_speed_error", "peak_battery_power"]


@cache
def dense_run(name):
    return run_case(name, "Rodas5P", {"output.interval": 1e-3})


def assert_follows(run, reference):
    for column in set(reference.dtype.names) & {"time", *run.signals} - {"slip"}:
        limit = (
            0 if column == "gear" else 1e-5 if column in ["time", *STATES, "motor_speed"] else 1e-3
        )
        difference = abs(run[column] - reference[column]).max()
        assert difference <= limit * abs(reference[column]).max(), column


@pytest.mark.parametrize("method", SOLVERS)
@pytest.mark.parametrize("name", CASE_NAMES)
def test_default_settings_follow_the_reference_close_the_ledger_and_agree(name, method):
    run, dense = run_case(name, method), dense_run(name)
    assert run.status == ENDINGS.get(name, "time")
    assert_follows(run, expected(name))
    terms = energy_terms(run)
    assert abs(sum(terms)) < 1e-5 * max(map(abs, terms))
    assert imbalance(run) < 1e-5
    for metric in {*PEAKS, "drive_work", "battery_energy", "shifts"} & {*run.metrics}:
        assert run[metric] == pytest.approx(dense[metric], rel=2e-4), metric


@pytest.mark.parametrize("method", ["LSODA", "RK45", "DOP853"])
@pytest.mark.parametrize("name", ["wheelspin", "pulse", "ice_patch"])
def test_comparison_solvers_follow_the_reference(name, method):
    assert error(run_case(name, method)["wheel_speed"], expected(name)["wheel_speed"]) < 1e-5


@pytest.mark.parametrize("name", CASE_NAMES)
def test_metrics_are_the_same_on_any_grid_and_no_row_passes_a_peak(name):
    sparse, dense = run_case(name, "Rodas5P", {"output": {"times": [0]}}), dense_run(name)
    np.testing.assert_equal(sparse.metrics, dense.metrics)
    assert dense["peak_slip"] >= abs(dense["slip"]).max() * (1 - 1e-6)
    assert dense["min_front_load"] <= dense["front_load"].min() + 1e-3


@pytest.mark.parametrize("method", SOLVERS)
def test_milestones_count_from_the_timing_line(method):
    run = run_case("sprint_75m", method, {"initial.rollout": 0.3})
    assert run["time_to_75m"] == pytest.approx(3.65117, abs=1e-5)
    assert run["position"][0] == -0.3


@pytest.mark.parametrize("method", SOLVERS)
def test_momentum_changes_by_the_torque_impulse(method):
    run = run_case("rocking", method)
    momentum = 300 * 0.4 * run["speed"] + 5 * run["wheel_speed"]
    assert error(momentum - momentum[0], 20 * np.sin(run.time)) < 1e-5


@pytest.mark.parametrize("method", SOLVERS)
def test_traction_limit_matches_its_closed_form(method):
    ramp = {"drive.torque": {"time": [0, 5], "value": [0, 5000]}}
    run = sedan(method, ramp | {"vehicle.rear_weight_fraction": 0.45, "road.friction": 0.9})
    assert run["peak_acceleration"] == pytest.approx(
        0.9 * 9.80665 * 0.45 / (1 - 0.9 * 0.55 / 2.8), rel=1e-7
    )


@pytest.mark.parametrize("method", SOLVERS)
def test_a_spinning_wheels_peak_slip_is_found_where_the_car_turns_round(method):
    run = sedan(
        method, {"initial.speed": 5, "drive.torque": -4000, "output.interval": 1e-4, "stop.time": 3}
    )
    tread_at_rest = 0.32 * np.interp(0, -run["speed"], run["wheel_speed"])
    assert run["peak_slip"] == pytest.approx(abs(tread_at_rest) / 0.005, rel=1e-4)


def test_cornering_costs_traction():
    brush = {"tire.cornering_stiffness": 60000, "drive.torque": 3000}
    straight, turning = (
        run_case("brush_tire", "Rodas5P", brush | {"tire.slip_angle": a}) for a in (0, "8 deg")
    )
    assert turning["end_speed"] < straight["end_speed"]
    assert turning["slip_loss"] > straight["slip_loss"]


@pytest.mark.parametrize("seed", range(100))
def test_solvers_agree_on_random_cars(seed):
    assert solver_difference(random_car(seed)) < 1e-3
