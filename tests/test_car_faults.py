"""Inputs that break similar programs, each on every main solver."""

import numpy as np
import pytest
from support import ROOT, SOLVERS, case, error, expected, run_case, sedan

import vehsim
from vehsim.results.remarks import remarks_on

pytestmark = pytest.mark.parametrize("method", SOLVERS)

AT_REST = {"initial.speed": 0}


def test_start_from_rest_is_finite_and_keeps_momentum(method):
    run = run_case("reference", method, AT_REST)
    assert all(np.isfinite(signal).all() for signal in run.signals.values())
    assert error(120 * run["speed"] + 5 * run["wheel_speed"], 610 * run.time) < 1e-7


def test_brake_holds_a_weak_drive(method):
    run = run_case(
        "reference",
        method,
        AT_REST | {"drive.torque": 100, "brakes.rear_torque": 1000, "stop.time": 10},
    )
    assert run["max_speed"] < 1e-3
    assert abs(0.4 * run["wheel_speed"]).max() < 1e-3


def test_brake_locks_stops_and_never_drives(method):
    braking = {"initial.speed": 10, "drive.torque": 0, "brakes.rear_torque": 1000, "stop.time": 20}
    run = run_case("reference", method, braking)
    assert run["peak_skid"] > 0.99
    assert run["min_speed"] > -1e-6
    assert abs(run["end_speed"]) < 1e-6
    assert run["steps"] < 700


def test_tire_offset_does_not_move_a_parked_car(method):
    parked = AT_REST | {"tire.coefficients.PHX1": -0.002, "drive.torque": 0, "stop.time": 60}
    assert not run_case("reference", method, parked)["position"].any()


def test_rolling_resistance_slows_a_reversing_car(method):
    rolling = {
        "initial.speed": -5,
        "drive.torque": 0,
        "vehicle.rolling_resistance": 0.02,
        "stop.time": 60,
    }
    run = run_case("reference", method, rolling)
    assert abs(run["end_speed"]) < 1e-6
    assert run["max_speed"] < 1e-6


def test_drag_at_rest_moves_nothing(method):
    run = run_case("reference", method, AT_REST | {"drive.torque": 0, "vehicle.drag_area": 1})
    assert not run["speed"].any()


def test_car_settles_in_a_dip(method):
    dip = {"distance": [0, 1], "value": [-0.1, 0.1], "interpolation": "step"}
    run = sedan(method, {"vehicle.rolling_resistance": 0.012, "road.grade": dip, "stop.time": 40})
    assert run["end_position"] == pytest.approx(1, abs=1e-4)


def test_anti_lock_is_still_at_rest(method):
    held = {
        "tire.surface": "ice",
        "road.grade": 0.045,
        "drive.torque": 400,
        "brakes.rear_torque": 1000,
    }
    run = sedan(method, held | {"brakes.anti_lock.slip": 0.1, "stop.time": 10})
    assert max(run["max_speed"], -run["min_speed"]) < 1e-3


def test_a_cosine_hidden_by_a_limit_is_not_stepped_over(method):
    brake = {"offset": 3000, "amplitude": 3000, "angular_frequency": 3}
    run = sedan(
        method,
        {
            "tire.surface": "snow",
            "initial.speed": 30,
            "brakes.front_torque": brake,
            "stop.time": 20,
        },
    )
    assert run["end_speed"] == pytest.approx(4.046, abs=1e-3)


@pytest.mark.parametrize("way", [1, -1])
def test_efficiency_loses_both_ways(method, way):
    run = sedan(method, {"drive.efficiency": 0.8, "drive.torque": way * 1000})
    assert run["end_speed"] == pytest.approx(way * 8.203, abs=1e-3)
    assert run["driveline_loss"] == pytest.approx(run["drive_work"] / 4, rel=1e-6)


@pytest.mark.parametrize(("surface", "speed"), [("dry", 26.05), ("wet", 17.53), ("snow", 7.298)])
def test_spinning_tire_grips_best_on_dry(method, surface, speed):
    run = sedan(method, {"tire.surface": surface, "drive.torque": 4000})
    assert run["end_speed"] == pytest.approx(speed, rel=3e-4)


def test_creep_counts_as_stopped(method):
    downhill = {"initial.speed": 2, "road.grade": -0.1, "brakes.rear_torque": 600}
    run = sedan(method, downhill | {"stop.speed": 0, "stop.time": 20})
    assert (run.status, run["end_time"]) == ("speed", pytest.approx(7.371, abs=1e-3))


@pytest.mark.parametrize("when", [0, 0.5])
def test_lift_at_the_start_or_at_a_knot(method, when):
    brake = {"time": [-1, when], "value": [0, 6000], "interpolation": "step"}
    tall = {"vehicle.wheelbase": 1.6, "vehicle.com_height": 0.9, "initial.speed": 10}
    run = sedan(method, tall | {"brakes.front_torque": brake})
    assert (run.status, run["end_time"], run.time[-1]) == ("rear_lift", when, when)


def test_no_friction_spins_the_wheel_alone(method):
    run = sedan(method, {"road.friction": 0, "drive.torque": 100, "stop.time": 2})
    assert run["end_position"] == pytest.approx(0, abs=1e-20)
    assert run["end_wheel_speed"] == pytest.approx(250 / 3)


def test_knots_an_ulp_apart_are_one_knot(method):
    near, equal = (
        run_case("reference", method, {"drive.torque": {"time": [0.3, knot], "value": [100, 500]}})
        for knot in (0.30000000000000004, 0.3)
    )
    assert error(near["wheel_speed"], equal["wheel_speed"]) < 1e-9


@pytest.mark.parametrize(
    ("end", "interval", "rows"),
    [(0.3, 0.1, [0, 0.1, 0.2, 0.3]), (15, 4, [0, 4, 8, 12, 15]), (1, 5, [0, 1])],
)
def test_rows_end_exactly_at_the_end(method, end, interval, rows):
    assert (
        run_case("reference", method, {"stop.time": end, "output.interval": interval}).time.tolist()
        == rows
    )


@pytest.mark.parametrize("height", [1.2, 2.5])
def test_tall_car_lifts_with_a_time(method, height):
    run = run_case("reference", method, {"vehicle.com_height": height, "drive.torque": 2000})
    assert run.status == "front_lift"
    assert 0 < run["end_time"] < 0.01
    assert run["front_load"][-1] == pytest.approx(0, abs=1e-3)


def test_speed_just_under_a_peak_is_reported(method):
    wave = {"drive.torque": {"amplitude": 200, "angular_frequency": 1}, "stop.time": 3}
    top = run_case("reference", method, wave)["max_speed"]
    run = run_case("reference", method, wave | {"report.speeds": [top - 1e-6]})
    assert 1.56 < run[f"time_to_{top - 1e-6:g}mps"] < run.time[run["speed"].argmax()] + 0.01


def test_stop_does_not_depend_on_the_grid(method):
    coarse, fine = (
        run_case("sprint_75m", method, {"output.interval": step}) for step in (0.5, 0.003)
    )
    assert coarse["position"][-1] == 75
    assert coarse.time[-1] == fine.time[-1]


def test_stop_on_a_knot_or_a_row_keeps_times_rising(method):
    cruise = {
        "initial.speed": 10,
        "drive.torque": {"time": [0, 1], "value": [0, 0]},
        "stop.distance": 10,
    }
    run = run_case("reference", method, cruise)
    assert (run.status, run["end_time"]) == ("distance", pytest.approx(1, abs=1e-12))
    assert (np.diff(run.time) > 0).all()


def test_starting_on_a_stop_is_not_crossing_it(method):
    run = run_case("rocking", method, {"stop.speed": 0.1})
    assert (run.status, run["end_time"]) == ("speed", pytest.approx(np.pi, abs=0.01))


def test_step_budget_fails_with_no_milestones(method):
    with pytest.raises(vehsim.SolverError, match=r"t = .*max_steps") as failure:
        run_case("reference", method, {"solver.max_steps": 5, "report.distances": [1e-9]})
    run = failure.value.run
    assert (run.status, run["steps"]) == ("failed", 5)
    assert np.isnan(run["time_to_1e-09m"])
    assert failure.value.state[1] == run["end_speed"] > 0.1


def test_output_at_the_solvers_own_steps(method):
    run = run_case("sprint_75m", method, {"output": {"steps": True}})
    assert len(run.time) == run["steps"] + 1
    assert (np.diff(run.time) > 0).all()


def test_a_short_patch_is_felt_in_reverse(method):
    bump = {"distance": [-100, -10.02, -10], "value": [0, 0.5, 0], "interpolation": "step"}
    run = sedan(method, {"initial.speed": -20, "road.grade": bump, "stop.time": 1})
    gained = 0.5 * (1500 + 2.4 / 0.32**2) * (run["end_speed"] ** 2 - 400)
    # 19 mm at the full slope, and a 1 mm ramp at each end.
    drop = 0.019 * 0.5 / np.sqrt(1.25) + 0.002 * (np.sqrt(1.25) - 1) / 0.5
    assert gained == pytest.approx(1500 * 9.80665 * drop, rel=3e-4)


def test_swept_stop_times_share_the_longest_grid(method):
    many = vehsim.simulate_many(
        case("reference", {"solver.method": method}),
        {"stop.time": [0.3, 1]},
        signals=["speed", "slip"],
    )
    assert many.time[-1] == 1
    for name in ("speed", "slip"):
        assert np.isfinite(many[name]).sum(axis=1).tolist() == [16, 51]


def test_the_simscape_tire_has_the_blocks_slip_settings(method):
    spinning = {"drive.torque": 5000, "solver.method": method}
    run = vehsim.simulate(vehsim.load(ROOT / "configs" / "simscape_tire.yaml", spinning))
    assert run["end_speed"] == pytest.approx(19.33, abs=0.005)


@pytest.mark.parametrize("rollout", [0, 0.3])
def test_the_timing_line_is_reached_in_no_time(method, rollout):
    run = run_case("sprint_75m", method, {"report.distances": [0], "initial.rollout": rollout})
    assert run["time_to_0m"] == 0
    assert (run["speed_at_0m"] > 1) if rollout else (run["speed_at_0m"] == 0)
    assert not any("never" in remark for remark in remarks_on(run))


def test_a_car_that_backs_away_is_told_that_it_never_crossed_the_line(method, cli):
    backwards = ["drive.throttle=-1", "stop.distance=-20", f"solver.method={method}"]
    said = cli("run", ROOT / "configs" / "formula_student.yaml", *backwards).out
    assert "never crossed the timing line" in said
    assert "never reached" not in said.lower()


def test_tread_speed_is_compared_with_a_log_in_km_per_hour(method):
    truth = expected("wheelspin")
    tread = 3.6 * truth["wheel_speed"] * case("wheelspin")["vehicle.wheel_radius"]
    rows = np.column_stack([truth["time"], tread + 3.6])
    np.savetxt("log.csv", rows, delimiter=",", header="Time (s),Rear (km/h)", comments="")
    log = {"file": "log.csv", "time": "Time", "value": "Rear"}
    run = run_case("wheelspin", method, {"measured.tread_speed": log})
    assert run["rmse_tread_speed"] == pytest.approx(1, abs=1e-4)
    assert run["samples_tread_speed"] == len(rows)
