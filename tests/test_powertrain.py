"""Gears, clutch, shafts, relaxation, driver and battery, against closed forms and dense output."""

import json

import numpy as np
import pytest
from scipy.integrate import trapezoid
from support import CASES, SOLVERS, case, error, expected, run_case, sedan

import vehsim

DENSE = {"output.interval": 2e-4}
# From the plain model, by final drive and shift speed. The third is due for under a millisecond.
BRIEF_UPSHIFTS = {
    (7.435483870967742, 1082.258064516129): [1.4154, 1.92818, 2.27204, 3.24101],
    (7.661290322580645, 1114.516129032258): [1.40739, 1.91769, 2.26319, 3.19903],
}


def geared_for(final_drive, shift_speed, method=None):
    gearing = {"drive.gear_ratio": final_drive, "drive.gearbox.shift_speed": shift_speed}
    return case(
        "geared_sprint",
        gearing | {"stop": {"time": 3.5, "distance": None}} | {"solver.method": method},
    )


@pytest.mark.parametrize("method", SOLVERS)
def test_a_locked_clutch_and_one_gear_follow_the_rigid_car(method):
    car = {"initial.speed": 10, "drive.torque": 100, "drive.motor_inertia": 0.2, "stop.time": 3}
    rigid = sedan(method, car | {"drive.gear_ratio": 6})
    gearing = {"gear_ratio": 3, "gearbox.ratios": [2], "clutch.capacity": 400}
    locked = sedan(method, car | {"drive": gearing})
    assert error(locked["speed"], rigid["speed"]) < 1e-4
    micro_slip = 0.5 * np.arctanh(locked["clutch_torque"][-1] / 400)
    assert locked["motor_speed"][-1] - 6 * locked["end_wheel_speed"] == pytest.approx(micro_slip)
    assert locked["clutch_slip_time"] == locked["shifts"] == 0


@pytest.mark.parametrize("method", SOLVERS)
def test_a_shaft_rings_at_its_frequency_against_a_held_wheel(method):
    shaft = {"stiffness": 9000, "damping": 0, "inertia": 0.4}
    drive = {"torque": 10, "gear_ratio": 8, "motor_inertia": 0.05, "shaft": shaft}
    run = sedan(method, {"drive": drive, "vehicle.wheel_inertia": 1e9, "stop.time": 0.4} | DENSE)
    frequency = np.sqrt(9000 / (64 * 0.05 + 0.4))
    assert error(run["shaft_torque"], 80 * (1 - np.cos(frequency * run.time))) < 1e-4


@pytest.mark.parametrize("method", SOLVERS)
def test_a_lagged_torque_rises_exponentially(method):
    run = sedan(method, {"drive": {"torque": 300, "time_constant": 0.4}, "stop.time": 2})
    assert error(run["motor_torque"], 300 * -np.expm1(-run.time / 0.4)) < 1e-6


@pytest.mark.parametrize("method", SOLVERS)
def test_a_relaxed_tire_builds_its_force_over_its_length(method):
    steady = {"vehicle": {"wheel_inertia": 1e9, "front_inertia": 1e9, "com_height": 0}}
    steady |= {"initial": {"speed": 20, "wheel_speed": 20.02 / 0.32}, "stop.time": 0.1} | DENSE
    instant, run = (sedan(method, steady | {"tire.relaxation_length": s}) for s in (0, 0.3))
    # The carcass's damper passes its share of the step at once.
    length = 0.3 + 20 * 0.003
    share = 1 - 0.3 / length * np.exp(-run["position"] / length)
    assert error(run["tire_force"], share * instant["tire_force"]) < 1e-3
    assert error(run["slip"], instant["slip"]) < 1e-5


def test_a_law_that_passes_the_demand_on_nears_the_car_without_it():
    ramp = {"drive.torque": {"time": [0, 2], "value": [0, 1000]}, "stop.time": 2}
    sampled = (ramp | {"controller": {"period": p, "law": "torque = demand"}} for p in (0.02, 2e-3))
    free, *runs = (sedan("Rodas5P", car) for car in (ramp, *sampled))
    # A held ramp is late by half a period.
    losses = [1 - run["end_speed"] / free["end_speed"] for run in runs]
    assert losses == pytest.approx([0.01, 0.001], rel=0.01)


@pytest.mark.parametrize("method", SOLVERS)
def test_a_drivers_error_dies_away_on_a_ramp(method):
    ramp = {"driver.speed": {"time": [0, 20], "value": [5, 25]}, "stop.time": 10}
    run = run_case("town_electric", method, ramp | {"initial.speed": 4.8, "road.grade": 0.03})
    assert run["peak_speed_error"] == pytest.approx(0.2, abs=0.01)
    # What is left comes from slip: the driveline speeds up a little faster than the car.
    turning_mass, mass = (2.4 + 81 * 0.05) / 0.32**2, 1500 + 2.2 / 0.32**2
    behind = 0.25 * run["slip"][-1] * turning_mass / (mass + turning_mass)
    assert run["target_speed"][-1] - run["end_speed"] == pytest.approx(behind, rel=0.2)


@pytest.mark.parametrize("method", SOLVERS)
def test_a_steady_cruise_uses_what_its_road_load_implies(method):
    battery = {"motor_efficiency": 0.8, "capacity": "50 kWh"}
    cruise = {"driver.speed": 20, "initial.speed": 20, "battery": battery, "stop.time": 1000}
    run = run_case("town_electric", method, cruise | {"output.interval": 100})
    force = 130 + 1.2 * 20 + 0.36 * 20**2
    use = force * (1 + run["slip"][-1]) / 0.95 / 0.8 + 300 / 20
    assert run["energy_per_distance"] == pytest.approx(use, rel=1e-4)
    assert run["range"] == pytest.approx(50 * 3.6e6 / use, rel=1e-4)
    assert run["regenerated_energy"] == 0


def test_a_car_that_charges_downhill_has_no_range():
    downhill = {"driver.speed": 10, "initial.speed": 10, "road.grade": -0.1}
    run = run_case("town_electric", "Rodas5P", downhill | {"battery.capacity": "50 kWh"})
    assert run["energy_per_distance"] < 0
    assert np.isnan(run["range"])


def test_the_battery_is_held_to_its_limit():
    run = run_case("battery_sprint", "Rodas5P", {"battery.power_limit": "50 kW"})
    assert run["peak_battery_power"] == pytest.approx(50e3, rel=1e-12)
    assert run["battery_power"][-10:] == pytest.approx(50e3, rel=1e-12)


@pytest.mark.parametrize("name", ["town_electric", "battery_sprint"])
def test_the_batterys_metrics_are_those_of_its_dense_power(name):
    run = run_case(name, "Rodas5P", {"output.interval": 1e-3})
    power, shaft = run["battery_power"], run["motor_torque"] * run["motor_speed"]
    powers = {"battery_energy": power, "regenerated_energy": np.maximum(-power, 0)}
    powers |= {"driving_work": np.maximum(shaft, 0), "regenerating_work": np.maximum(-shaft, 0)}
    for metric, signal in powers.items():
        assert run[metric] == pytest.approx(trapezoid(signal, run.time), rel=1e-4), metric
    assert 1 - 1e-6 < run["peak_battery_power"] / power.max() < 1 + 1e-4


@pytest.mark.parametrize("name", ["town_electric", "town_geared"])
def test_the_peak_speed_error_is_that_of_dense_output(name):
    run = run_case(name, "Rodas5P", {"output.interval": 1e-3})
    table = run.config["driver.speed"]
    assert error(run["target_speed"], np.interp(run.time, table.knots, table.values)) < 1e-12
    largest = abs(run["speed"] - run["target_speed"]).max()
    assert largest - 1e-9 < run["peak_speed_error"] < largest + 1e-3


@pytest.mark.parametrize("method", SOLVERS)
@pytest.mark.parametrize("gearing", BRIEF_UPSHIFTS)
def test_an_upshift_that_is_due_for_less_than_a_step_is_taken(gearing, method):
    run = vehsim.simulate(geared_for(*gearing, method))
    times = [change.time for change in run.gear_changes]
    assert times == pytest.approx(BRIEF_UPSHIFTS[gearing], abs=2e-5)


@pytest.mark.parametrize("method", SOLVERS)
def test_shifts_that_are_due_at_the_start_follow_one_another(method):
    run = run_case("geared_sprint", method, {"initial.gear": 4, "stop.time": 0.5})
    times, _, _, gears = zip(*run.gear_changes, strict=True)
    assert (times, gears) == (pytest.approx((0, 0.08, 0.16)), (3, 2, 1))


def test_a_gear_that_could_not_hold_the_hill_is_not_taken():
    hill = {"drive.throttle": 0.35, "road.grade": 0.17, "stop": {"time": 60, "speed": None}}
    run = run_case(
        "clutch_dump", "Rodas5P", hill | {"drive.gearbox.shift_speed": 400, "initial.speed": 8}
    )
    assert (run["shifts"], run["end_gear"]) == (0, 1)
    assert run["motor_speed"][-1] > 600


@pytest.mark.parametrize("name", ["geared_sprint", "town_geared"])
def test_the_shifts_are_where_the_gear_changes_and_are_kept_and_shown(name, cli):
    path, settings = CASES / f"{name}.yaml", ["solver.method=Rodas5P", "output.interval=1 ms"]
    said = cli("run", path, *settings, "-o", "run.h5").out
    run = vehsim.read("run.h5")
    rows = np.flatnonzero(np.diff(run["gear"])) + 1
    assert len(rows) == run["shifts"] == abs(np.diff(expected(name)["gear"])).sum()
    for row, change in zip(rows, run.gear_changes, strict=True):
        assert run.time[row - 1] < change.time <= run.time[row]
        assert change.gear == run["gear"][row]
        assert change.speed == pytest.approx(run["speed"][row], abs=0.02)
        assert change.position == pytest.approx(run["position"][row], abs=0.05)
        assert f"at {change.time:.4g} s and {3.6 * change.speed:.4g} km/h" in said
        assert not run["clutch_torque"][row : row + 79].any()
    listed = json.loads(cli("run", path, *settings, "--json").out)["gear_changes"]
    assert listed == [change._asdict() for change in run.gear_changes]
    assert cli("show", "run.h5").out.count("Into gear") == len(rows)


@pytest.mark.parametrize("method", SOLVERS)
def test_durations_are_those_of_dense_output(method):
    tire = {"model": "peak", "peak_slip": 0.12, "rated_load": 900, "peak_force": 1000}
    run = run_case("geared_sprint", method, {"tire": tire} | DENSE)
    ratios = 6.4 * np.array(run.config["drive.gearbox.ratios"])[run["gear"].astype(int) - 1]
    slipping = abs(run["motor_speed"] - ratios * run["wheel_speed"]) > 2
    sliding = abs(run["tread_speed"] - run["speed"]) > 0.1
    conditions = {
        "clutch_slip_time": slipping & (abs(run["clutch_torque"]) > 0.9),
        "limiter_time": run["motor_speed"] > 1310,
        "past_peak_time": sliding & (abs(run["slip"]) > 0.12),
    }
    for metric, holds in conditions.items():
        assert 0.1 < run[metric] == pytest.approx(2e-4 * holds.sum(), abs=3e-3), metric


def test_the_summary_says_how_long_each_condition_held_and_when_the_car_fell_behind(cli):
    said = cli("run", CASES / "geared_sprint.yaml", "road.friction=0.7", "-o", "run.h5").out
    lines, run = [" ".join(line.split()) for line in said.splitlines()], vehsim.read("run.h5")
    assert f"Clutch slipping {run['clutch_slip_time']:.3g} s" in lines
    assert f"On the rev limiter {run['limiter_time']:.3g} s" in lines
    assert f"Tire past its peak {run['past_peak_time']:.3g} s" in lines
    town = ["run", CASES / "town_electric.yaml", "solver.method=Rodas5P"]
    assert "could not keep" not in cli(*town).out
    assert "too slow" in cli(*town, "drive.power_limit=10 kW").out
