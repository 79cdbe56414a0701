"""Calibration to logs that a known car made."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import butter, lfilter
from support import ROOT, SPRINT, case

import vehsim
from vehsim.config.car.inputs import Table
from vehsim.config.resolved import as_mapping, to_yaml
from vehsim.studies.calibration.noise import Noise
from vehsim.studies.calibration.uncertainty import uncertainty

LAUNCH_AND_STOP = ROOT / "tests" / "faults" / "launch_and_stop.yaml"
FORMULA_STUDENT = ROOT / "configs" / "formula_student.yaml"
TRUTH = {"road.friction": 0.87, "vehicle.drag_area": 1.45}
BOUNDS = {"road.friction": (0.5, 1.3), "vehicle.drag_area": (0.5, 2.5)}
GRADE_AND_MASS = {"road.grade": (-0.03, 0.03), "vehicle.mass": (250, 400)}


@pytest.fixture(autouse=True)
def short_searches(monkeypatch):
    monkeypatch.setattr("vehsim.studies.optimisation.study.SURVEY", 256)
    monkeypatch.setattr("vehsim.studies.search.PATIENCE", 8)


def true_run(car, truth=None):
    return vehsim.simulate(vehsim.load(car, {"solver.method": "Rodas5P"} | (truth or {})))


def log_of(run, signal="speed", noise=0.01, seed=0, axis="time"):
    """With white noise that is a share of the signal's largest value."""
    scatter = np.random.default_rng(seed).normal(0, noise * abs(run[signal]).max(), len(run.time))
    return {axis: run.time if axis == "time" else run["position"], "value": run[signal] + scatter}


def logged(car, **logs):
    return vehsim.load(car, {f"measured.{signal}": log for signal, log in logs.items()})


def saved(config, name):
    Path(name).write_text(to_yaml(as_mapping(config)))
    return name


def assert_found(calibration, truth, widest):
    """Each truth lies within twice the interval, which is under a share of the key's range."""
    assert calibration.converged
    ranges = {unknown.name: unknown.high - unknown.low for unknown in calibration.unknowns}
    for key, value in truth.items():
        estimate = calibration.estimates[key]
        assert abs(estimate.value - value) <= estimate.high - estimate.low < widest * ranges[key]


@pytest.mark.parametrize("goes_on", [False, True])
def test_a_car_that_stops_before_its_launch_does_not_win(goes_on):
    run = true_run(LAUNCH_AND_STOP, {"stop.speed": None} if goes_on else {})
    car = logged(LAUNCH_AND_STOP, speed=log_of(run))
    calibration = vehsim.calibrate(car, GRADE_AND_MASS)
    assert_found(calibration, {"road.grade": 0, "vehicle.mass": 300}, widest=0.05)
    assert calibration.logs[0].samples >= 170
    assert calibration.logs[0].pattern is None


def test_nor_does_it_win_an_optimisation():
    car = logged(LAUNCH_AND_STOP, speed=log_of(true_run(LAUNCH_AND_STOP)))
    optimum = vehsim.optimize(car, GRADE_AND_MASS, minimize="rmse_speed")
    assert optimum.parameters["road.grade"] == pytest.approx(0, abs=1e-3)
    assert optimum.parameters["vehicle.mass"] == pytest.approx(300, abs=3)
    assert optimum.samples["rmse_speed"] >= 170


def test_nor_does_it_top_a_sweep(cli):
    car = logged(LAUNCH_AND_STOP, speed=log_of(true_run(LAUNCH_AND_STOP)))
    grid = {"road.grade": [-0.02, 0.001, 0.02], "vehicle.mass": [250, 305, 400]}
    batch = vehsim.simulate_many(car.with_overrides({"sweep.grid": grid}))
    assert batch["road.grade"][np.nanargmin(batch["rmse_speed"])] == 0.02
    batch.save("sweep.h5")
    best = json.loads(cli("show", "sweep.h5", "--json").out)["best"][0]
    assert (best["road.grade"], best["vehicle.mass"]) == (0.001, 305)


def test_a_braking_log_of_position_gives_the_speed_at_its_start():
    braking = case("locked_stop")
    car = logged(braking, position=log_of(true_run(braking), "position"))
    vary, truth = {"initial.speed": (0, 40)}, braking["initial.speed"]
    assert_found(vehsim.calibrate(car, vary), {"initial.speed": truth}, widest=0.01)
    optimum = vehsim.optimize(car, vary, minimize="rmse_position")
    assert optimum.parameters["initial.speed"] == pytest.approx(truth, rel=0.01)


def test_a_log_may_go_on_into_what_the_config_does_not_model():
    sprint = true_run(SPRINT, TRUTH | {"output.interval": 0.01})
    log, after = log_of(sprint), np.arange(1, 600) / 100
    braking = (sprint["end_speed"] - 12 * after).clip(0)
    log = {
        "time": np.append(log["time"], sprint["end_time"] + after),
        "value": np.append(log["value"], braking),
    }
    calibration = vehsim.calibrate(logged(SPRINT, speed=log), BOUNDS)
    assert_found(calibration, TRUTH, widest=0.15)
    assert calibration.logs[0].samples == pytest.approx(len(sprint.time), abs=2)


def test_a_log_over_distance():
    log = log_of(true_run(SPRINT, TRUTH | {"output.interval": 0.01}), axis="distance")
    assert_found(vehsim.calibrate(logged(SPRINT, speed=log), BOUNDS), TRUTH, widest=0.2)


def test_keys_that_one_log_cannot_tell_apart_are_named():
    car = logged(FORMULA_STUDENT, speed=log_of(true_run(FORMULA_STUDENT, TRUTH)))
    five = BOUNDS | {
        "vehicle.mass": (240, 320),
        "vehicle.com_height": (0.2, 0.35),
        "vehicle.rolling_resistance": (0, 0.04),
    }
    calibration = vehsim.calibrate(car, five)
    friction = calibration.estimates["road.friction"]
    assert friction.low < 0.87 < friction.high
    assert friction.decimals <= 2
    assert any({"road.friction", "vehicle.com_height"} <= set(k) for k in calibration.confounded)
    optimum = vehsim.optimize(car, five, minimize="rmse_speed")
    assert optimum.converged
    assert any("cannot tell apart road.friction" in remark for remark in optimum.remarks)


def test_a_key_with_no_effect_and_a_bound_are_named():
    car = logged(SPRINT, speed=log_of(true_run(SPRINT, TRUTH)))
    vary = BOUNDS | {"road.friction": (0.9, 1.3), "slip.min": (-1, -0.5)}
    calibration = vehsim.calibrate(car, vary)
    assert "slip.min" in calibration.undetermined
    assert calibration.at_bound["road.friction"] == "lower"
    assert "road.friction ended on its lower bound" in " ".join(calibration.remarks)


def test_a_model_that_misses_something_is_said_to():
    run = true_run(FORMULA_STUDENT, TRUTH | {"drive.power_limit": 55e3})
    calibration = vehsim.calibrate(
        logged(FORMULA_STUDENT, speed=log_of(run)), {"road.friction": (0.5, 1.3)}
    )
    assert "The residual of speed is not noise: it has a trend" in calibration.remarks[0]


def test_a_late_start_is_fitted_for_every_signal_of_its_file(cli):
    run = true_run(FORMULA_STUDENT, TRUTH)
    columns = [log_of(run, name, seed=i)["value"] for i, name in enumerate(["speed", "position"])]
    rows = np.column_stack([1000 * (812.1 + run.time), *columns])
    np.savetxt("log.csv", rows, delimiter=",", header="t,v,x")
    log = {"file": "log.csv", "time": "t", "time_unit": "ms", "start": 812_000}
    overrides = [
        f"measured.{name}={json.dumps(log | {'value': column})}"
        for name, column in (("speed", "v"), ("position", "x"))
    ]
    vary = [f"--vary={key}={low}:{high}" for key, (low, high) in BOUNDS.items()]
    vary += ["--vary", "measured.speed.start=811500:812.5 s"]
    outputs = ["-o", "fit.yaml", "--plot", "fit.svg", "--json"]
    report = json.loads(cli("calibrate", FORMULA_STUDENT, *overrides, *vary, *outputs).out)
    for key, value in (TRUTH | {"measured.speed.start": 812.1}).items():
        estimate = report["estimates"][key]
        assert abs(estimate["value"] - value) < estimate["high"] - estimate["low"] < 0.3 * value
    assert report["parameters"]["measured.speed.start"] == pytest.approx(812.1, abs=0.02)
    again = vehsim.simulate("fit.yaml")
    for log in report["logs"]:
        assert again[f"rmse_{log['signal']}"] == pytest.approx(log["rmse"], rel=1e-3)
    assert "Calibrated − measured" in Path("fit.svg").read_text()


def test_a_quiet_signal_counts_for_more_than_a_noisy_one():
    run = true_run(SPRINT, TRUTH | {"output.interval": 0.01})
    quiet, noisy = log_of(run, "speed", 0.001), log_of(run, "tire_force", 0.3, seed=1)
    alone = vehsim.calibrate(logged(SPRINT, speed=quiet), BOUNDS)
    both = vehsim.calibrate(logged(SPRINT, speed=quiet, tire_force=noisy), BOUNDS)
    assert_found(both, TRUTH, widest=0.02)
    assert both.parameters == pytest.approx(alone.parameters, rel=1e-3)


def test_several_runs_share_the_car_and_keep_their_own_keys(cli):
    coast = case("sprint_75m", {"drive.throttle": 0, "stop": {"distance": None, "time": 8}})
    runs = [
        logged(SPRINT, speed=log_of(true_run(SPRINT, TRUTH))),
        logged(coast, speed=log_of(true_run(coast, TRUTH | {"initial.speed": 31}), seed=1)),
    ]
    vary = BOUNDS | {"initial.speed@2": (20, 40)}
    calibration = vehsim.calibrate(runs, vary)
    assert_found(calibration, TRUTH | {"initial.speed@2": 31}, widest=0.05)
    options = [f"--vary={key}={low}:{high}" for key, (low, high) in vary.items()]
    files = saved(runs[0], "a.yaml"), saved(runs[1], "b.yaml")
    assert "speed in run 2" in cli("calibrate", *files, *options, "-o", "fit.yaml").out
    first, second = vehsim.load("fit.yaml"), vehsim.load("fit-2.yaml")
    assert first["vehicle.drag_area"] == second["vehicle.drag_area"]
    assert (first["initial.speed"], second["initial.speed"]) == (0, pytest.approx(31, abs=0.3))


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({"measured.slip.start": (0, 1)}, "there is no measured.slip"),
        ({"measured.speed.start": (50, 60)}, "no car meets 2 samples"),
        ({"measured.speed.start": (1, 0)}, "a low and then a high"),
        ({"vehicle.mass@2": (1, 2)}, "from 1 to 1"),
        ({"vehicle.mass@1": (1, 2), "vehicle.mass": (1, 2)}, "given twice"),
        ({"stop.time": (1, 2)}, "cannot be fitted"),
        ({"vehicle.com_height": (2, 3)}, "neither stops nor lifts"),
        ({}, "nothing varies"),
    ],
)
def test_what_cannot_be_fitted_is_refused(vary, message):
    with pytest.raises(vehsim.InputError, match=message):
        vehsim.calibrate(logged(SPRINT, speed=log_of(true_run(SPRINT))), vary)


@pytest.mark.parametrize("cut_off", [None, 0.2, 0.06])
def test_intervals_hold_the_truth_as_often_as_they_claim(cut_off):
    # A linear model's fit has a closed form, so hundreds of logs are quick.
    times, rng = np.linspace(0, 4, 400), np.random.default_rng(0)
    slopes = np.column_stack([times, times**3, np.exp(-times)])
    held, alarms = [], []
    for _ in range(400):
        noise = rng.normal(size=1000)
        noise = 0.01 * (lfilter(*butter(2, cut_off), noise) if cut_off else noise)[-400:]
        error = np.linalg.lstsq(slopes, noise)[0]
        seen = Noise(Table("time", times, 1 + noise), slopes @ error - noise)
        held.append(abs(error) <= uncertainty([seen], slopes).reach)
        alarms.append(seen.pattern() is not None)
    assert np.mean(held, axis=0) == pytest.approx(0.945, abs=0.045)
    assert np.mean(alarms) < 0.02


def test_a_powertrain_is_fitted_through_its_shifts_and_past_impossible_cars():
    truth = {"drive.gearbox.ratios.2": 2.1, "drive.time_constant": 0.03}
    run = true_run(case("geared_sprint"), truth | {"output.interval": 0.02})
    car = logged(case("geared_sprint"), tread_speed=log_of(run, "tread_speed", 0.002))
    vary = {"drive.gearbox.ratios.2": (1.2, 3.2), "drive.time_constant": (0, 0.1)}
    assert_found(vehsim.calibrate(car, vary), truth, widest=0.2)


def test_the_workers_do_not_change_the_answer():
    car = logged(SPRINT, speed=log_of(true_run(SPRINT, TRUTH)))
    first, second = (vehsim.calibrate(car, BOUNDS, workers=count) for count in (1, 2))
    assert first.parameters == second.parameters


def test_a_config_without_logs_is_refused():
    with pytest.raises(vehsim.InputError, match="no log to fit"):
        vehsim.calibrate(SPRINT, BOUNDS)
