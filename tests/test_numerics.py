"""The kernels against libm, SciPy and differences."""

from collections import Counter

import numba
import numpy as np
import pytest
import scipy.integrate
from random_cars import random_car
from random_powertrains import mixed_car
from scipy.optimize import brentq
from support import ROOT, STATES, case, error, run_case

import vehsim
from vehsim.kernels.lanes import maths
from vehsim.kernels.lanes.primitives import SHORT_LENGTH, load, short_vector, store
from vehsim.kernels.lanes.search import brent
from vehsim.simulation import scipy_driver


@numba.njit(error_model="numpy")
def elementary(x, wide, narrow):
    for i in range(0, x.size, SHORT_LENGTH):
        lane = load(x, i, x.size, short_vector())
        for j, value in enumerate(
            (maths.atan(lane), maths.sin(lane), maths.cos(lane), maths.exp(lane))
        ):
            store(wide[j], i, x.size, value)
    for i, one in enumerate(x):
        narrow[0, i], narrow[1, i] = maths.atan(one), maths.sin(one)
        narrow[2, i], narrow[3, i] = maths.cos(one), maths.exp(one)


def test_elementary_functions_match_libm_at_both_widths():
    rng = np.random.default_rng(0)
    magnitudes = np.concatenate(
        [
            10 ** rng.uniform(-310, 308, 50_000),
            rng.uniform(0, 20, 50_000),
            rng.uniform(0, 760, 50_000),
        ]
    )
    x = np.concatenate([magnitudes, -magnitudes, [0, np.inf, -np.inf, np.nan]])
    wide, narrow = np.empty((2, 4, x.size))
    elementary(x, wide, narrow)
    np.testing.assert_array_equal(wide, narrow)
    with np.errstate(all="ignore"):
        exact = [function(x) for function in (np.arctan, np.sin, np.cos, np.exp)]
    angles = ~((abs(x) > 1e14) & np.isfinite(x))
    for values, reference, where in zip(wide, exact, [..., angles, angles, ...], strict=True):
        np.testing.assert_allclose(
            values[where], reference[where], rtol=1e-15, atol=1e-323 if where is ... else 1e-17
        )


@pytest.mark.parametrize(
    ("function", "low", "high"),
    [
        (np.cos, 0, 3),
        (lambda x: x**3 - 2 * x - 5, 0, 9),
        (lambda x: np.exp(x) - 1e4, -5, 30),
        (np.cbrt, -1, 7),
    ],
)
def test_brent_finds_brentqs_root_with_no_more_work(function, low, high):
    ends = [np.float64(value) for value in (low, function(low), high, function(high))]
    with np.errstate(all="ignore"):
        root, calls = brent(lambda _, x: function(x), None, *ends, 1e-13, 0.0)
    reference, report = brentq(function, low, high, xtol=1e-13, full_output=True)
    assert root == pytest.approx(reference, abs=3e-13)
    assert calls <= report.function_calls + 1


@pytest.mark.parametrize("height", [0, 0.55, 1.0, 1.2])
@pytest.mark.parametrize("slip", [-1, -0.1, -1e-4, 0, 0.02, 0.1, 40])
def test_load_is_brentqs_root(height, slip):
    config = case(
        "standing_start", {"vehicle.com_height": height, "vehicle.rear_weight_fraction": 0.4}
    )
    tire, weight = vehsim.load_tire(config), 1500 * 9.80665
    outputs = vehsim.Model(config).outputs(0, [0, 10, 0, 10 * (1 + slip) / 0.32])

    def residual(load):
        return 0.4 * weight + 2 * tire.fx(load / 2, outputs["slip"]) * height / 2.8 - load

    assert outputs["rear_load"] == pytest.approx(
        brentq(residual, 0, weight, xtol=1e-13, rtol=1e-15), rel=2e-12
    )


def test_rodas_has_order_five():
    smooth = {
        "initial.speed": 30,
        "vehicle.wheel_inertia": 40,
        "stop.time": 1,
        "vehicle.drag_area": 5,
    }
    smooth |= {"drive.torque": {"amplitude": 500, "angular_frequency": 3}}
    exact = run_case("reference", "DOP853", smooth | {"solver.rtol": 1e-13, "solver.atol": 1e-15})
    counts, errors = [64, 96, 128], []
    for count in counts:
        # No step passes a knot, so with no error control these knots set the steps.
        knots = {"time": np.linspace(0, 1, count + 1), "value": np.zeros(count + 1)}
        run = run_case(
            "reference",
            "Rodas5P",
            smooth | {"road.grade": knots, "solver.rtol": 1e-13, "solver.atol": 1},
        )
        assert run["steps"] <= count + 2
        errors.append(abs(run["end_wheel_speed"] - exact["end_wheel_speed"]))
    assert -np.polyfit(np.log(counts), np.log(errors), 1)[0] == pytest.approx(5, abs=0.15)


@pytest.mark.parametrize("seed", range(40))
def test_jacobian_matches_central_differences(seed):
    rng, model = np.random.default_rng(seed), vehsim.Model(random_car(seed))
    speed = rng.choice([-1, 1]) * rng.uniform(2, 30)
    y = np.array(
        [
            rng.uniform(-20, 50),
            speed,
            3,
            speed * rng.uniform(0.8, 1.2) / model.config["vehicle.wheel_radius"],
        ]
    )
    nudges = 1e-6 * np.eye(4)
    differences = np.transpose(
        [(model.rhs(0.7, y + d) - model.rhs(0.7, y - d)) / 2e-6 for d in nudges]
    )
    assert error(model.jacobian(0.7, y), differences) < 1e-5


@pytest.mark.parametrize("seed", range(30))
def test_jacobian_of_any_powertrain_matches_central_differences(seed):
    rng, model = np.random.default_rng(seed), vehsim.Model(mixed_car(seed))
    speed, curve = rng.uniform(3, 9), model.config["drive.torque_curve"]
    wheel_speed = speed * rng.uniform(0.95, 1.05) / model.config["vehicle.wheel_radius"]
    state = dict(zip(STATES, [rng.uniform(-20, 50), speed, 3, wheel_speed], strict=True))
    state |= {"carcass_slip": 0.02, "lagged_torque": 0.2 * curve.values[0], "twist": 0.01}
    state |= {"gearing_speed": 1.01 * wheel_speed, "motor_speed": 0.6 * curve.knots[-1]}
    y = np.array([state[name] for name in model.states])
    held = model.update(0, y, model.held0)
    differences = np.transpose(
        [
            (model.rhs(0.7, y + d, held) - model.rhs(0.7, y - d, held)) / 2e-6
            for d in 1e-6 * np.eye(len(y))
        ]
    )
    assert error(model.jacobian(0.7, y, held), differences) < 1e-5


@pytest.mark.parametrize("method", ["Radau", "BDF"])
def test_scipy_still_uses_the_parts_that_the_driver_replaces(method, monkeypatch):
    calls, skip_wrappers = Counter(), scipy_driver._skip_wrappers

    def counted(name, function):
        return lambda *arguments: (calls.update([name]), function(*arguments))[1]

    def skip_and_count(solver, rhs):
        before = dict(vars(solver))
        skip_wrappers(solver, rhs)
        for name, part in vars(solver).items():
            if part is not before.get(name):
                setattr(solver, name, counted(name, part))

    monkeypatch.setattr(scipy_driver, "_skip_wrappers", skip_and_count)
    run = run_case("reference", method)
    assert set(calls) == {"fun", "lu", "solve_lu"}
    assert calls["lu"] == run["factorisations"]
    assert min(calls["fun"], calls["solve_lu"]) >= run["steps"]


@pytest.mark.parametrize("method", ["Radau", "BDF", "RK45", "DOP853"])
def test_scipy_still_heeds_a_max_step_that_is_set_between_steps(method):
    solver = getattr(scipy.integrate, method)(lambda t, y: 1 + 0 * y, 0, [0.0], 1e3, first_step=1)
    solver.step()
    assert solver.h_abs > 0.5
    solver.max_step = 0.25
    solver.step()
    assert solver.step_size == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("name", "method", "most_steps"),
    [
        ("reference", "Radau", 65),
        ("reference", "Rodas5P", 50),
        ("creep", "Rodas5P", 120),
        ("creep", "BDF", 170),
        ("sprint_75m", "Rodas5P", 240),
    ],
)
def test_solver_work_stays_under_its_ceiling(name, method, most_steps):
    run = run_case(name, method)
    assert run["steps"] <= most_steps
    assert run["root_iterations"] < 6 * run["rhs_calls"]


def test_the_step_budget_allows_for_a_tight_tolerance():
    tight = {"method": "Rodas5P", "rtol": 1e-12, "atol": 1e-14}
    car = vehsim.load(ROOT / "configs" / "electric_range.yaml", {"solver": tight})
    run = vehsim.simulate(car)
    assert run["end_time"] == 1800
    assert run["steps"] > 100_000 + 100 * car.knot_count
