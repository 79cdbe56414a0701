"""The stiffness study."""

import json
import time

import numpy as np
import pytest
from scipy.integrate import RK23
from support import CASE_NAMES, REFERENCE, STATES, case, error, expected, run_case, write

import vehsim
from vehsim.kernels.solver import scipy_entries as external
from vehsim.studies.stiffness.diagnosis import diagnose

DAY = 86_400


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
    ],
)
def test_verdicts(name, overrides, level, cause):
    diagnosis = diagnose(case(name, overrides))
    assert diagnosis.level.endswith(level)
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


@pytest.mark.parametrize("name", CASE_NAMES)
def test_advice_gives_the_accuracy_that_it_promised(name):
    advice = vehsim.stiffness(case(name), solvers=["Rodas5P", "LSODA"], budget=20).advice
    run = run_case(name, advice.method, {"solver.rtol": advice.rtol, "solver.atol": advice.atol})
    assert max(error(run[state], expected(name)[state]) for state in STATES) < 1e-6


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
    compiled, clock, delay = getattr(external, kernel), time.perf_counter, 0

    def compiles_for_a_day(*arguments):
        nonlocal delay
        delay = DAY
        return compiled(*arguments)

    monkeypatch.setattr(external, kernel, compiles_for_a_day)
    monkeypatch.setattr(time, "perf_counter", lambda: clock() + delay)
    study = vehsim.stiffness(REFERENCE, solvers=[method], budget=100)
    assert delay
    assert study.advice.method == method
    assert max(trial.seconds for trial in study.trials) < DAY


def test_stiffness_follows_its_closed_form_as_a_key_varies():
    vary = {"vehicle.wheel_inertia": (0.5, "50 kg m^2")}
    vehsim.stiffness(
        case("reference", {"drive.torque": 300}), solvers=["Radau", "RK45"], vary=vary
    ).save("study.h5")
    varied = vehsim.read("study.h5").variation
    assert varied.fastest_eigenvalue == pytest.approx(
        -14700 * (0.4**2 / varied.values + 1 / 300) / 0.1, rel=0.1
    )
    assert varied.steps[0, 1] > 5 * varied.steps[-1, 1]
    assert "implicit" in varied.crossover or "explicit" in varied.crossover
