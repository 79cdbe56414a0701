"""The stiffness study."""

import json
import time

import numpy as np
import pytest
from scipy.integrate import RK23
from scipy.signal import find_peaks
from support import CASE_NAMES, REFERENCE, STATES, case, error, expected, run_case, write

import vehsim
from vehsim.kernels.builds import CORE
from vehsim.kernels.solver import scipy_entries as external
from vehsim.results.stiffness_parts import Variation
from vehsim.studies.stiffness.diagnosis import diagnose

DAY = 86_400
PARKED = {"drive.torque": 0, "tire.relaxation_length": 1, "vehicle.rolling_resistance": 0.3}
HASTY_DRIVER = {
    "initial.speed": 30,
    "driver": {"speed": {"time": [0, 5], "value": [30, 20]}, "preview": 1e-3, "regen": 0},
    "tire.relaxation_length": 0.2,
    "stop.time": 2,
}
# With no grip the driveline is two inertias and a spring.
ON_A_STAND = {
    "road.friction": 0,
    "vehicle.rolling_resistance": 0,
    "tire.relaxation_length": 0,
    "drive.time_constant": 0,
    "drive.efficiency": 1,
    "drive.shaft.inertia": 0.05,
    "drive.torque": 1,
}


def test_reference_eigenvalues():
    model, run = vehsim.Model(REFERENCE), run_case("reference", "Radau")
    for row, eigenvalue, last_digit in ((0, -5194, 1), (5, -304.19, 0.01), (100, -18.314, 0.001)):
        jacobian = model.jacobian(run.time[row], [run[name][row] for name in STATES])
        assert np.linalg.eigvals(jacobian).real.min() == pytest.approx(
            eigenvalue, abs=last_digit / 2
        )


@pytest.mark.parametrize(
    ("name", "overrides", "level", "cause"),
    [
        ("reference", {}, "mildly stiff", "slip stiffness at low speed"),
        ("standing_start", {}, "very stiff", "slip stiffness at low speed"),
        ("creep", {}, "very stiff", "slip stiffness at low speed"),
        ("pulse", {}, "very stiff", "the tire's slip stiffness"),
        ("locked_stop", {}, "very stiff", "a brake at rest"),
        ("reference", {"brakes.rear_torque": 2000}, "very stiff", "a brake at rest"),
        ("into_reverse", {"initial.speed": -6, "stop.time": 3}, "stiff", "the traction control"),
        ("rev_limit", {}, "stiff", "the motor's torque falling with speed"),
        ("standing_start", PARKED, "very stiff", "rolling resistance at rest"),
        ("geared_sprint", {}, "very stiff", "the clutch"),
        ("every_state", {}, "very stiff", "the clutch"),
        ("relaxed_stop", {}, "very stiff", "a brake at rest"),
        ("shuffle", {}, "not stiff", "tire relaxation"),
        ("shuffle", {"drive.time_constant": 1e-5}, "very stiff", "motor lag"),
        ("shuffle", {"drive.shaft.damping": 1e5}, "very stiff", "the half-shafts"),
        ("town_electric", HASTY_DRIVER, "stiff", "the driver"),
    ],
)
def test_verdicts(name, overrides, level, cause):
    diagnosis = diagnose(case(name, overrides))
    assert diagnosis.level == level
    assert diagnosis.cause == cause


def test_only_a_wheel_past_its_peak_is_unstable():
    assert diagnose(case("reference")).unstable == []
    [(start, _)] = diagnose(case("wheelspin")).unstable
    spin = run_case("wheelspin", "Rodas5P", {"output.interval": 1e-5})
    assert np.interp(start, spin.time, spin["slip"]) == pytest.approx(
        vehsim.load_tire(REFERENCE).peak(1600)[0], rel=0.3
    )


@pytest.mark.parametrize(("name", "end"), [("standing_start", 5), ("creep", 0.03)])
def test_predicted_explicit_steps_are_near_the_real_ones(name, end):
    real = run_case(name, "RK45", {"stop.time": end, "solver.rtol": 1e-6})["steps"]
    assert diagnose(case(name, {"stop.time": end})).explicit_steps["RK45"] == pytest.approx(
        real, rel=0.3
    )


def shaft_on_a_stand(frequency, damping_ratio):
    inertia, natural = 1 / (1 / 2.4 + 1 / (9**2 * 0.05 + 0.05)), 2 * np.pi * frequency
    shaft = {"stiffness": inertia * natural**2, "damping": 2 * damping_ratio * natural * inertia}
    return ON_A_STAND | {f"drive.shaft.{key}": value for key, value in shaft.items()}


@pytest.mark.parametrize("damping_ratio", [0.02, 0.6])
def test_a_shaft_rings_as_its_closed_form_says(damping_ratio):
    diagnosis = diagnose(case("shuffle", shaft_on_a_stand(12, damping_ratio)))
    [mode] = diagnosis.oscillations
    assert mode.frequency == pytest.approx(12 * np.sqrt(1 - damping_ratio**2), rel=1e-4)
    assert mode.damping_ratio == pytest.approx(damping_ratio, rel=1e-4)
    assert diagnosis.cause == "the half-shafts"


def test_a_run_with_real_eigenvalues_does_not_oscillate():
    assert diagnose(case("reference")).oscillations == []
    assert diagnose(case("shuffle", shaft_on_a_stand(12, 1.5))).oscillations == []


@pytest.mark.parametrize("method", ["RK45", "DOP853"])
@pytest.mark.parametrize("damping_ratio", [0.02, 0.1, 0.5])
def test_predicted_steps_hold_for_a_mode_that_rings(method, damping_ratio):
    overrides = shaft_on_a_stand(1000, damping_ratio) | {"stop.time": 0.5}
    real = run_case("shuffle", method, overrides | {"solver.rtol": 1e-3})["steps"]
    assert diagnose(case("shuffle", overrides)).explicit_steps[method] == pytest.approx(
        real, rel=0.1
    )


@pytest.mark.parametrize("name", CASE_NAMES)
def test_advice_gives_the_accuracy_that_it_promised(name):
    # A ladder of LSODA runs takes seconds on a car that shifts or samples.
    solvers = ["Rodas5P"] if vehsim.Model(case(name)).held_names else ["Rodas5P", "LSODA"]
    advice = vehsim.stiffness(case(name), solvers=solvers, budget=20).advice
    run = run_case(name, advice.method, {"solver.rtol": advice.rtol, "solver.atol": advice.atol})
    assert max(error(run[state], expected(name)[state]) for state in STATES) < 1e-6


def test_a_trials_error_counts_the_extra_states():
    study = vehsim.stiffness(case("shuffle"), solvers=["Rodas5P"], budget=20)
    trial, exact = study.trials[2], run_case("shuffle", "Rodas5P", {"solver.rtol": 1e-12})
    run = run_case("shuffle", "Rodas5P", {"solver.rtol": trial.rtol, "solver.atol": trial.atol})
    assert trial.error > 3 * max(error(run[state], exact[state]) for state in STATES)
    assert error(run["motor_torque"], exact["motor_torque"]) < 2 * trial.error


def test_the_command_reports_the_modes_that_ring(cli):
    vehsim.stiffness(case("shuffle"), solvers=["Rodas5P"]).save("study.h5")
    shuffle, _ = json.loads(cli("show", "study.h5", "--json").out)["oscillations"]
    assert f"{shuffle['frequency']:.3g} Hz, damping ratio" in cli("show", "study.h5").out
    run = run_case("shuffle", "Rodas5P", {"output.interval": 1e-3})
    peaks = run.time[find_peaks(run["shaft_torque"])[0]]
    assert 1 / np.diff(peaks[peaks > 0.55][:4]).mean() == pytest.approx(
        shuffle["frequency"], rel=0.05
    )


def test_the_command_and_its_file(cli):
    text = cli(
        "stiffness", REFERENCE, "--accuracy", "1e-4", "-o", "study.h5", "--plot", "study.png"
    ).out
    assert cli("show", "study.h5").out == text
    pasted = write("car.yaml", REFERENCE.read_text() + text[text.index("solver:") :])
    assert error(vehsim.simulate(pasted)["speed"], expected("reference")["speed"]) < 1e-4
    report = json.loads(cli("show", "study.h5", "--json").out)
    # Load transfer stiffens the tire a little beyond its −5194 at the very start.
    assert report["fastest_eigenvalue"] == pytest.approx(-5423, abs=2)
    assert {"method", "rtol", "status", "error", "seconds", "steps", "rhs_calls"} <= report[
        "solvers"
    ][0].keys()
    assert len({trial["method"] for trial in report["solvers"]}) == 6


def test_a_solver_of_ones_own_and_a_spent_budget():
    class Mine(RK23):
        pass

    study = vehsim.stiffness(case("creep"), solvers=[Mine, "Rodas5P"], budget=0.2)
    assert {trial.status for trial in study.trials if trial.method == "Mine"} == {"budget"}
    assert study.advice.method == "Rodas5P"
    mild = vehsim.stiffness(REFERENCE, solvers=[Mine], budget=5).trials
    assert mild[4].error < 1e-5 < mild[0].error
    assert mild[4].rhs_calls >= 3 * mild[4].steps


@pytest.mark.parametrize(("method", "kernel"), [("Rodas5P", "take_step"), ("Radau", "finish_run")])
def test_compiling_is_neither_timed_nor_charged_to_a_budget(monkeypatch, method, kernel):
    compiled, clock, delay = getattr(external, kernel)[CORE], time.perf_counter, 0

    def compiles_for_a_day(*arguments):
        nonlocal delay
        delay = DAY
        return compiled(*arguments)

    monkeypatch.setattr(external, kernel, {CORE: compiles_for_a_day})
    monkeypatch.setattr(time, "perf_counter", lambda: clock() + delay)
    study = vehsim.stiffness(REFERENCE, solvers=[method], budget=100)
    assert delay
    assert study.advice.method == method
    assert max(trial.seconds for trial in study.trials) < DAY


def test_stiffness_follows_its_closed_form_as_a_key_varies():
    vary = {"vehicle.wheel_inertia": (0.5, "50 kg m^2")}
    vehsim.stiffness(
        case("reference", {"drive.torque": 300}), solvers=["Radau", "RK45"], vary=vary, budget=20
    ).save("study.h5")
    varied = vehsim.read("study.h5").variation
    assert varied.fastest_eigenvalue == pytest.approx(
        -14700 * (0.4**2 / varied.values + 1 / 300) / 0.1, rel=0.1
    )
    assert varied.steps[0, 1] > 5 * varied.steps[-1, 1]
    assert varied.forced_steps[0] == pytest.approx(varied.steps[0, 1], rel=0.3)


@pytest.mark.parametrize(
    ("explicit_seconds", "sentence"),
    [
        ([1, 1, 1], "explicit solvers are faster over the whole range"),
        ([3, 3, np.nan], "implicit solvers are faster over the whole range"),
        ([1, 1, 3], "implicit solvers start to beat its explicit ones between 20 and 30."),
        ([np.nan, 1, 1], "implicit solvers cease to beat its explicit ones between 10 and 20."),
    ],
)
def test_the_crossover_names_the_faster_family(explicit_seconds, sentence):
    seconds = np.column_stack([np.full(3, 2), explicit_seconds, np.full(3, 0.1)])
    values, methods = np.array([10.0, 20, 30]), ["Radau", "RK45", "Rodas5P"]
    varied = Variation("vehicle.mass", values, methods, *np.ones((3, 3)), seconds, seconds)
    assert sentence in varied.crossover
