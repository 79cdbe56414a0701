"""Optimisation and sensitivity."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import CASES, REFERENCE, SPRINT, case, run_case

import vehsim

GEARING = {"drive.gear_ratio": (2, 8), "drive.traction_control.slip": ("2 %", "30 %")}


def test_largest_torque_under_a_slip_limit(cli):
    goal = [
        "--vary",
        "drive.torque=200 Nm:0.9 kNm",
        "--maximize",
        "drive.torque",
        "--require",
        "peak_slip<=20 %",
    ]
    report = json.loads(cli("optimize", REFERENCE, *goal, "--json", "-o", "best.yaml").out)
    assert 651.32 < report["value"] == report["parameters"]["drive.torque"] < 651.37
    assert report["active"] == ["peak_slip<=20 %"]
    assert 0.199 < vehsim.simulate("best.yaml")["peak_slip"] <= 0.2


def test_the_optimum_is_no_worse_than_a_fine_grid():
    grid = {key: {"from": low, "to": high, "count": 200} for key, (low, high) in GEARING.items()}
    best_of_grid = np.nanmin(
        vehsim.simulate_many(case("sprint_75m", {"sweep.grid": grid}))["time_to_75m"]
    )
    assert vehsim.optimize(SPRINT, GEARING, minimize="time_to_75m").value <= best_of_grid


def test_a_case_that_lifts_never_wins():
    optimum = vehsim.optimize(
        SPRINT, {"vehicle.com_height": (0.2, 0.9)}, maximize="vehicle.com_height"
    )
    assert "front_lift" in optimum.active
    assert vehsim.simulate(optimum.config).status == "distance"
    assert (
        run_case("sprint_75m", "Radau", {"vehicle.com_height": optimum.value + 1e-4}).status
        == "front_lift"
    )


def test_an_active_bound_is_named_and_a_new_milestone_is_found():
    optimum = vehsim.optimize(REFERENCE, {"vehicle.mass": (300, 400)}, minimize="time_to_5m")
    assert (optimum.parameters, optimum.active) == (
        {"vehicle.mass": 300},
        ("vehicle.mass at its lower bound",),
    )


def test_nothing_feasible_is_said_plainly(cli):
    goal = ["--vary", "drive.torque=1:100", "--minimize", "time_to_75m"]
    assert (
        "no time_to_75m (4,096)"
        in cli("optimize", REFERENCE, *goal, "-o", "best.yaml", status=2).out
    )
    assert not Path("best.yaml").exists()


def test_least_error_recovers_what_made_a_noisy_log(cli):
    truth, rng = {"road.friction": 0.87, "vehicle.drag_area": 1.45}, np.random.default_rng(0)
    run = run_case("sprint_75m", "Radau", truth | {"output.interval": 0.005})
    noise = rng.normal(0, 0.01 * run["max_speed"], len(run.time))
    np.savetxt(
        "log.csv",
        np.column_stack([run.time + 812, 3.6 * (run["speed"] + noise)]),
        delimiter=",",
        header="t,v",
    )
    config = case(
        "sprint_75m",
        {
            "measured.speed": {
                "file": "log.csv",
                "time": "t",
                "value": "v",
                "unit": "km/h",
                "start": 812,
            }
        },
    )
    optimum = vehsim.optimize(
        config,
        {"road.friction": (0.5, 1.3), "vehicle.drag_area": (0.5, 2.5)},
        minimize="rmse_speed",
    )
    # Three standard errors at this noise.
    assert optimum.parameters["road.friction"] == pytest.approx(0.87, abs=0.003)
    assert optimum.parameters["vehicle.drag_area"] == pytest.approx(1.45, abs=0.1)
    assert optimum.value == pytest.approx(noise.std(), rel=0.01)
    vehsim.simulate(optimum.config).save("fit.h5")
    cli("plot", "fit.h5", "-o", "fit.svg")
    assert "Simulated − measured" in Path("fit.svg").read_text()


def test_a_winner_gets_the_remarks_of_its_run(cli):
    goal = ["--vary", "drive.torque=100 Nm:0.9 kNm", "--maximize", "end_wheel_speed"]
    summary = cli("optimize", REFERENCE, *goal).out
    assert "The search converged." in summary
    assert "The rear wheel spun" in summary
    assert "drive.torque (kNm)" in summary


def test_a_search_that_is_cut_short_says_so(cli, monkeypatch):
    monkeypatch.setattr("vehsim.studies.search.GENERATIONS", 2)
    goal = ["--vary", "drive.gear_ratio=2:8", "--minimize", "time_to_75m"]
    assert "did not converge" in cli("optimize", SPRINT, *goal).out


@pytest.mark.parametrize(("worst", "seconds"), [(False, 1.5), (True, 1)])
def test_conditions_are_judged_by_their_mean_or_worst(worst, seconds):
    # With no friction the wheel alone spins up, by torque × time / inertia, whatever the mass.
    car = case("reference", {"road.friction": 0, "initial.speed": 0})
    optimum = vehsim.optimize(
        car,
        {"drive.torque": (100, 900)},
        maximize="end_wheel_speed",
        require="end_wheel_speed<=100",
        over={"stop.time": [1, "2000 ms"], "vehicle.mass": np.array([300, 400])},
        worst=worst,
    )
    # The limit binds in the longest run, though the mean or the worst is far below it.
    assert optimum.parameters["drive.torque"] == pytest.approx(100 * 5 / 2, rel=1e-5)
    assert optimum.value == pytest.approx(50 * seconds, rel=1e-5)
    speeds = [condition.best["end_wheel_speed"] for condition in optimum.conditions]
    assert speeds == pytest.approx([50, 50, 100, 100], rel=1e-5)
    assert optimum.limited["end_wheel_speed"] == max(speeds) <= 100


def test_a_lift_in_any_condition_never_wins(cli):
    goal = ["--vary", "vehicle.com_height=0.2:0.9", "--maximize", "vehicle.com_height"]
    summary = cli("optimize", SPRINT, *goal, "--over", "road.friction=0.6,1.2", "-o", "a.yaml").out
    assert all(word in summary for word in ("friction=0.6", "friction=1.2", "front_lift"))
    height = vehsim.load("a.yaml")["vehicle.com_height"]
    for more, status in ((0, "distance"), (1e-4, "front_lift")):
        overrides = {"vehicle.com_height": height + more, "road.friction": 1.2}
        assert run_case("sprint_75m", "Radau", overrides).status == status


@pytest.mark.parametrize("highest", [4, 1.6])
def test_impossible_cars_are_infeasible_and_do_not_end_the_search(highest):
    # Second gear must lie between first, at 2.75, and third, at 1.667.
    key, car = "drive.gearbox.ratios.2", case("geared_sprint", {"stop.time": 0.01})
    optimum = vehsim.optimize(car, {key: (1, highest)}, maximize=key)
    if highest > 2.75:
        assert 2.749 < optimum.value < 2.75
        assert "impossible cars" in optimum.active
    else:
        assert "impossible cars (4,096)" in optimum.reason


def test_a_milestone_missed_in_one_condition_never_wins():
    optimum = vehsim.optimize(
        SPRINT, GEARING, minimize="time_to_75m", over={"road.friction": [0.01, 1]}
    )
    assert "no time_to_75m (4,096)" in optimum.reason


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--minimize", "end_time"], "--minimize is given twice"),
        (["--seed=1", "--seed", "2"], "--seed is given twice"),
        (["--vary", "controller.parameters.kp=0:1"], "controller.parameters.kp"),
        (["--worst"], "needs conditions"),
        (["--over", "drive.torque=1,2"], "drive.torque is given twice"),
        (["--over", "road.frction=1,2"], "friction"),
        (["--over", "road.friction=1,-2"], "road.friction = -2"),
        (["--over", "road.friction=" + "1," * 101], "past the limit of 100"),
        (["--vary", "measured.speed.start=0:1"], "vehsim calibrate"),
    ],
)
def test_a_goal_that_is_unclear_is_refused(cli, more, message):
    goal = ["--vary", "drive.torque=1:100", "--minimize", "end_speed"]
    assert message in cli("optimize", REFERENCE, *goal, *more, status=2).err


def test_sobol_indices_match_a_closed_form():
    # With no friction the wheel alone spins up, to torque × time / inertia.
    vary = {"drive.torque": (100, 500), "stop.time": (1, 2), "vehicle.wheelbase": (1.5, 3)}
    study = vehsim.sensitivity(case("reference", {"road.friction": 0}), vary, "end_wheel_speed")
    torque, time = (400 / 300) ** 2 / 12, (1 / 1.5) ** 2 / 12
    variance = torque + time + torque * time
    assert list(study.indices) == list(vary)
    for index, share in zip(study.indices.values(), (torque, time), strict=False):
        assert index.first_order_interval[0] < share / variance < index.first_order_interval[1]
        assert (
            index.total_interval[0] < (share + torque * time) / variance < index.total_interval[1]
        )
        assert index.first_order == pytest.approx(share / variance, abs=0.005)
    idle = study.indices["vehicle.wheelbase"]
    assert (idle.first_order, idle.total) == pytest.approx((0, 0), abs=1e-9)


def test_cases_with_no_value_are_counted_and_placed(cli):
    vary = [
        "--vary",
        "vehicle.com_height=0.2:0.6",
        "--vary",
        "vehicle.mass=270:290",
        "--metric",
        "time_to_75m",
    ]
    report = json.loads(
        cli("sensitivity", SPRINT, *vary, "--samples", 256, "--json", "--plot", "bars.png").out
    )
    gap = report["gaps"]["vehicle.com_height"]
    assert 0 < report["missing"] < report["cases"] / 2
    assert gap["low"] > 0.45
    assert gap["share_by_quarter"][:2] == [0, 0]
    assert (
        f"{report['missing']} of 1,024 cases"
        in cli("sensitivity", SPRINT, *vary, "--samples", 256).out
    )


def test_the_seed_decides_the_answer_and_the_workers_do_not():
    optima = [
        vehsim.optimize(SPRINT, GEARING, minimize="time_to_75m", workers=n).parameters
        for n in (1, 2)
    ]
    assert optima[0] == optima[1]
    studies = [
        vehsim.sensitivity(SPRINT, GEARING, "time_to_75m", samples=128, workers=n, seed=seed)
        for n, seed in ((1, 0), (2, 0), (1, 1))
    ]
    assert studies[0] == studies[1] != studies[2]


def test_one_key_explains_all_of_the_spread():
    [index] = vehsim.sensitivity(
        REFERENCE, {"initial.speed": (0, "50 km/h")}, "end_speed"
    ).indices.values()
    assert (index.first_order, index.total) == pytest.approx((1, 1), abs=0.01)


@pytest.mark.parametrize(
    ("bounds", "message"),
    [("10:50 km/h", "is ambiguous"), ("5:1", "low and then a high"), ("5", "two numbers")],
)
def test_bad_bounds_are_refused(cli, bounds, message):
    arguments = ["--vary", f"initial.speed={bounds}", "--metric", "end_speed"]
    assert message in cli("sensitivity", REFERENCE, *arguments, status=2).err


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({"initial.speed": "15"}, "must be a list"),
        ({"initial.speed": (1, 2), "Initial.Speed": (3, 4)}, "given twice"),
    ],
)
def test_unclear_bounds_are_refused(vary, message):
    with pytest.raises(vehsim.InputError, match=message):
        vehsim.sensitivity(REFERENCE, vary, "end_speed", samples=64)


def test_an_optimisation_of_impossible_cars_says_why():
    car, vary = CASES / "geared_sprint.yaml", {"drive.gearbox.shift_speed": (1e4, 1.2e4)}
    assert "write it as in `6000 rpm`" in vehsim.optimize(car, vary, maximize="end_speed").reason


def test_a_milestone_in_other_units_is_given_its_name():
    with pytest.raises(vehsim.InputError, match=r"Write time_to_26\.8224mps"):
        vehsim.optimize(REFERENCE, {"vehicle.mass": (250, 350)}, minimize="time_to_60mph")
