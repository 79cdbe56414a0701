"""The powertrain's keys: what is refused, what follows by default, and a list's entries."""

import numpy as np
import pytest
from support import CASES, case, write

import vehsim

GEARED, RATIOS, SHIFT_SPEED = (
    CASES / "geared_sprint.yaml",
    "drive.gearbox.ratios",
    "drive.gearbox.shift_speed",
)
NO_CURVE = {"drive.torque_curve": None, "drive.throttle": None}
SHAFT = {"drive.shaft": {"stiffness": 9000, "damping": 40}}
COMPILED = {"solver.method": "Rodas5P"}

REFUSALS = {
    "geared_sprint": [
        ({"drive.motor_inertia": 0}, "motor_inertia.*must be above 0, since a clutch"),
        (NO_CURVE, "drive.clutch.*needs capacity, or a drive.torque_curve"),
        (NO_CURVE | {"drive.clutch.capacity": 90, SHIFT_SPEED: None}, "shift_speed.*is missing"),
        ({RATIOS: [2, 2]}, "ratios.*must fall"),
        ({f"{RATIOS}.3": 2.1}, "ratios.*must fall"),
        ({f"{RATIOS}.2": -1}, "ratios.*must be above 0"),
        ({f"{RATIOS}.0": 3}, "has 5 entries, counted from 1"),
        ({f"{RATIOS}.6": 1}, "has 5 entries, counted from 1"),
        ({RATIOS: []}, "ratios"),
        ({RATIOS: None}, "ratios.*missing"),
        ({RATIOS: list(range(21, 0, -1))}, "from 1 to 20 gears"),
        ({SHIFT_SPEED: [1200, 1200]}, "one for each of the 4 shifts"),
        ({f"{SHIFT_SPEED}.5": 1200}, "shift_speed.5"),
        ({SHIFT_SPEED: 11000}, "A bare number is in rad/s"),
        ({"drive.clutch.launch_speed": 8000}, "A bare number is in rad/s"),
        ({"drive.gearbox.downshift_speed": 682}, "would hunt. Keep it to 681.8 rad/s"),
        ({"drive.gearbox.shift_time": 0}, "shift_time.*must be"),
        ({"initial.gear": 6}, "has 5 gears"),
        ({"initial.gear": 0}, "initial.gear.*must be"),
        ({"drive.clutch.engagement": 1.5}, "engagement.*must be"),
    ],
    "sprint_75m": [
        ({"initial.gear": 1}, "needs a drive.gearbox"),
        ({"initial.motor_speed": 100}, "needs a drive.clutch"),
        ({"drive.shaft.stiffness": 9000}, "damping.*is missing"),
        ({"drive.shaft.damping": 40}, "stiffness.*is missing"),
        (SHAFT | {"drive.traction_control.slip": 0.1}, "rings without end.*`controller`"),
        ({"tire.damping_time": 0}, "damping_time.*must be above 0"),
        ({"controller.law": "torque = 1"}, "period.*is missing"),
        ({"controller.period": 0.01}, "needs a `law`"),
        ({"controller": {"period": 1e-6, "law": "torque = 1"}, "stop.time": 1e3}, "samples"),
    ],
    "pi_traction": [({"controller.parameters.kpp": 5}, "never reads it. Did you mean kp")],
    "town_geared": [({SHIFT_SPEED: None}, "shift_speed.*is missing. A car with a driver")],
    "town_electric": [
        ({"drive.torque": 5}, "drive.torque.*cannot go with a driver"),
        ({"drive.throttle": 0}, "drive.throttle.*cannot go with a driver"),
        ({"brakes.front_torque": 5}, "front_torque.*cannot go with a driver"),
        ({"brakes.rear_torque": 5}, "rear_torque.*cannot go with a driver"),
        ({"driver.speed": -1}, "driver.speed.*must be"),
        ({"driver.speed": None}, "needs speed, or a cycle"),
        ({"driver.speed": {"distance": [0, 9], "value": [1, 2]}}, "a table over time"),
        ({"driver": {"cycle": "udds", "speed": 3}}, "cannot go with `speed`"),
        ({"driver.cycle": "wltp"}, "wltc"),
        ({"vehicle.drag_area": 1}, "drag_area.*cannot go with vehicle.road_load"),
        ({"vehicle.rolling_resistance": 0.01}, "cannot go with vehicle.road_load"),
        ({"vehicle.road_load.B": -13.7}, "would push the car"),
        ({"battery.power_limit": 300}, "must be above battery.auxiliary_power"),
        ({"battery.motor_efficiency": 0}, "motor_efficiency.*must be"),
        ({"battery.motor_efficiency": 90}, "motor_efficiency.*must be"),
    ],
}


@pytest.mark.parametrize(
    ("name", "overrides", "message"),
    [(name, *refusal) for name, refusals in REFUSALS.items() for refusal in refusals],
)
def test_an_impossible_powertrain_is_refused_with_its_cause(name, overrides, message):
    with pytest.raises(vehsim.InputError, match=message):
        vehsim.simulate(case(name, overrides))


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ({f"{RATIOS}.2": [2, 3]}, r"must fall.*ratios.2 = 3"),
        ({f"{RATIOS}.6": [1]}, "has 5 gears"),
        ({f"{SHIFT_SPEED}.5": [900]}, "has 5 gears"),
        ({SHIFT_SPEED: [900], f"{SHIFT_SPEED}.1": [900]}, "both as a whole and by its entries"),
        ({"drive.shaft.damping": [1]}, "has no drive.shaft"),
        ({"controller.parameters.kp": [1]}, "has no controller"),
    ],
)
def test_an_impossible_sweep_is_refused_with_its_cause(cases, message):
    with pytest.raises(vehsim.InputError, match=message):
        vehsim.simulate_many(GEARED, cases)


def test_defaults_follow_the_curve_the_ratios_and_the_cycle():
    config = case("every_state", {f"{RATIOS}.2": 2})
    assert config[SHIFT_SPEED] == 710
    assert config["drive.gearbox.downshift_speed"] == pytest.approx(0.7 * 710 * 2 / 3.6)
    assert (config["drive.clutch.capacity"], config["drive.shaft.inertia"]) == (375, 0.048)
    cycle = case("town_electric", {"driver.cycle": "udds", "stop.time": None})
    assert cycle["stop.time"] == 1369


def test_road_load_is_read_in_the_units_of_the_epa():
    listed = {"A": "30 lbf", "B": "-0.1 lbf/mph", "C": "0.02 lbf/mph^2"}
    config, pound, mph = case("town_electric", {"vehicle.road_load": listed}), 4.4482216, 0.44704
    terms = [config[f"vehicle.road_load.{name}"] for name in "ABC"]
    assert terms == pytest.approx([30 * pound, -0.1 * pound / mph, 0.02 * pound / mph**2])


@pytest.mark.parametrize(
    ("overrides", "key", "whole"),
    [
        ([f"{RATIOS}.2=19/10"], RATIOS, [2.75, 1.9, 1.667, 1.444, 1.304]),
        ([f"{RATIOS}=[3, 2, 1.4]"], RATIOS, [3, 2, 1.4]),
        ([f"{SHIFT_SPEED}.2=1100"], SHIFT_SPEED, [1250, 1100, 1250, 1250]),
        ([f"{SHIFT_SPEED}.2=1100", f"{SHIFT_SPEED}.1=900"], SHIFT_SPEED, [900, 1100, 1250, 1250]),
    ],
)
def test_an_entry_of_a_list_is_a_key_and_survives_check_and_files(overrides, key, whole, cli):
    speed = vehsim.simulate(case("geared_sprint", COMPILED | {key: whole}))["speed"]
    cli("run", GEARED, "solver.method=Rodas5P", *overrides, "-o", "run.h5")
    checked = write("checked.yaml", cli("check", "run.h5").out)
    for source in "run.h5", checked:
        assert vehsim.load(source)[key] == tuple(whole)
        np.testing.assert_array_equal(vehsim.simulate(source)["speed"], speed)


def test_one_shift_speed_leaves_the_others_to_their_default():
    run = vehsim.simulate(case("clutch_dump", COMPILED | {f"{SHIFT_SPEED}.1": 600}))
    run.save("run.h5")
    assert vehsim.load("run.h5")[SHIFT_SPEED] == (600, 710, 710, 710)
    assert vehsim.simulate("run.h5").gear_changes == run.gear_changes


def test_a_sweep_over_entries_is_kept_and_each_case_reruns(cli):
    grid = f"{{{RATIOS}.2: [1.9, 2.1], {SHIFT_SPEED}.1: [10000 rpm, 12000 rpm]}}"
    cli("sweep", write("car.yaml", f"base: {GEARED}\nsweep:\n  grid: {grid}"), "-o", "out.h5")
    many = vehsim.read("out.h5")
    assert len(set(many["time_to_75m"])) == 4
    cli("run", "out.h5", "--case", 2, "-o", "run.h5")
    run = vehsim.read("run.h5")
    assert run["time_to_75m"] == many["time_to_75m"][2]
    assert run.config[SHIFT_SPEED] == pytest.approx((10000 * np.pi / 30, 1250, 1250, 1250))


def test_whole_gearboxes_can_be_swept():
    boxes = [[2.75, 2.0, 1.5], [2.5, 1.6]]
    many = vehsim.simulate_many(case("geared_sprint", {"sweep.grid": {RATIOS: boxes}}))
    alone = [vehsim.simulate(case("geared_sprint", COMPILED | {RATIOS: box})) for box in boxes]
    assert many["time_to_75m"].tolist() == [run["time_to_75m"] for run in alone]


def test_an_entry_is_optimised_within_what_is_possible():
    config = case("geared_sprint", COMPILED | {"stop.distance": 30})
    best = vehsim.optimize(config, {f"{RATIOS}.2": (1.5, 3)}, minimize="time_to_30m")
    scan = vehsim.simulate_many(config, {f"{RATIOS}.2": np.linspace(1.67, 2.74, 16)})
    assert vehsim.simulate(best.config)["time_to_30m"] < scan["time_to_30m"].min() + 1e-4


def test_sensitivity_finds_that_an_unused_gear_does_not_matter():
    vary = {f"{RATIOS}.1": (2.2, 3), f"{RATIOS}.5": (1, 1.4)}
    found = vehsim.sensitivity(
        case("geared_sprint", {"stop.distance": 5}), vary, "end_time", samples=64
    )
    assert found.indices[f"{RATIOS}.5"].total == 0
    assert found.indices[f"{RATIOS}.1"].total > 0.5


def test_a_config_cannot_be_changed():
    logged = {"measured.speed": {"time": [0, 1], "value": [0, 1]}, "report.speeds": [5]}
    config = case("town_electric", logged)
    for mapping in config.values, config.report, config.measured:
        with pytest.raises(TypeError, match="cannot be changed"):
            mapping["vehicle.mass"] = 1
    keys = "driver.speed", "drive.torque_curve", "battery.motor_efficiency"
    for table in *(config[key] for key in keys), config.measured["speed"]:
        with pytest.raises(ValueError, match="read-only"):
            table.values[:] *= 0.5


def test_a_config_does_not_follow_the_arrays_that_it_was_made_from():
    ratios, times = np.array([3.0, 2.0]), np.array([0.0, 1.0])
    config = case(
        "geared_sprint", {RATIOS: ratios, "drive.throttle": {"time": times, "value": times}}
    )
    ratios[0], times[1] = 4, 0.5
    for same in config, vehsim.load(config, {"vehicle.mass": 300}):
        assert (same[RATIOS], same["drive.throttle"].values[1]) == ((3, 2), 1)
