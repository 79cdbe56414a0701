"""`vehsim.Model` under someone else's solver."""

import pickle

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from support import CASE_NAMES, STATES, case, run_case
from test_powertrain import BRIEF_UPSHIFTS, geared_for

import vehsim

HOLDING_KEYS = {"drive.gearbox.shift_time", "controller.period"}
HOLDING = [name for name in CASE_NAMES if HOLDING_KEYS & case(name).values.keys()]


def solve(model, span, y, rtol=1e-10, method="LSODA", **options):
    """The time, the state and the event, if any, at which one piece ends."""
    options |= {"jac": model.jacobian, "events": model.events, "rtol": rtol, "atol": rtol / 100}
    part = solve_ivp(model.rhs, span, y, method, **options)
    met = (e.status for e, times in zip(model.events, part.t_events, strict=True) if len(times))
    return part.t[-1], part.y[:, -1], next(met, "time")


def solve_holding(model, **options):
    """The end, as `solve` gives it, and the time at which each gear was first held."""
    t, y, held, status, gears = 0, model.y0, model.held0, "time", {}
    while status in ("time", "shift") and t < model.t_end:
        held = model.update(t, y, held)
        gears.setdefault(model.outputs(t, y, held).get("gear"), t)
        t, y, status = solve(model, (t, model.next_knot(t, held)), y, args=(held,), **options)
    return t, y, status, list(gears.values())


def assert_ends_as(run, t, y, status):
    assert (status, t) == (run.status, pytest.approx(run["end_time"], rel=1e-5))
    for state, value in zip(STATES, y, strict=False):
        assert abs(value - run[state][-1]) < 1e-5 * abs(run[state]).max()


@pytest.mark.parametrize("name", sorted({*CASE_NAMES} - {*HOLDING, "ice_patch"}))
def test_model_gives_the_same_run_under_anyones_solver(name):
    model = vehsim.Model(case(name))
    t, y = 0, model.y0
    for end in [*model.knots, model.t_end]:
        t, y, status = solve(model, (t, end), y)
        if status != "time":
            break
    assert_ends_as(run_case(name, "Rodas5P"), t, y, status)


@pytest.mark.parametrize("name", HOLDING)
def test_model_gives_the_same_run_when_its_held_values_are_carried(name):
    brief = {"stop.time": 1.5} if "controller.law" in case(name).values else {}
    t, y, status, _ = solve_holding(vehsim.Model(case(name, brief)), rtol=1e-9)
    assert_ends_as(run_case(name, "Rodas5P", brief), t, y, status)


@pytest.mark.parametrize("rtol", [1e-5, 1e-7])
@pytest.mark.parametrize("gearing", BRIEF_UPSHIFTS)
def test_anyones_solver_sees_an_upshift_that_is_due_for_less_than_a_step(gearing, rtol):
    *_, times = solve_holding(vehsim.Model(geared_for(*gearing)), rtol=rtol)
    assert times[1:] == pytest.approx(BRIEF_UPSHIFTS[gearing], abs=1e-3)


@pytest.mark.parametrize("name", ["geared_sprint", "sampled_brake"])
def test_a_car_that_holds_values_refuses_the_plain_recipe(name):
    model = vehsim.Model(case(name))
    for method in (model.rhs, model.jacobian, model.outputs, model.update, model.events[-1]):
        with pytest.raises(vehsim.InputError, match="Pass `held`"):
            method(0, model.y0)
    with pytest.raises(vehsim.InputError, match="Pass `held`"):
        _ = model.knots


def test_a_longer_state_is_named_and_four_states_are_refused():
    model = vehsim.Model(case("shuffle"))
    assert model.states[4:] == ("carcass_slip", "lagged_torque", "gearing_speed", "twist")
    with pytest.raises(vehsim.InputError, match=r"must be \(8,\).*twist"):
        model.rhs(0, model.y0[:4])


def test_model_is_stateless():
    model, y = vehsim.Model(case("into_reverse")), np.array([4.9999, 3, 1, 9.0])
    first = model.rhs(1, y), model.jacobian(1, y)
    model.rhs(7, [-50, -9, 0, 100]), model.jacobian(0, [80, 1, 0, 0]), model.rhs(0, [np.nan] * 4)
    assert model.rhs(1, y).tobytes() == first[0].tobytes()
    assert model.jacobian(1, y).tobytes() == first[1].tobytes()


@pytest.mark.parametrize("name", ["geared_sprint", "pi_traction"])
def test_model_remembers_no_held_values(name):
    model = vehsim.Model(case(name))
    fresh, slow, held = pickle.loads(pickle.dumps(model)), model.y0, model.held0
    fast = slow + np.isin(model.states, ["speed", "wheel_speed"]) * np.resize(
        [0, 25, 0, 110], len(slow)
    )
    assert (model.update(2, fast, held) != held).any()
    for method in ("rhs", "jacobian", "update"):
        used, unused = (getattr(one, method)(0, slow, held) for one in (model, fresh))
        np.testing.assert_array_equal(used, unused)
