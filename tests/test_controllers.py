"""A controller in a run: as a law or as a Python function, failing, and travelling."""

import json
import pickle
import shutil

import numpy as np
import pytest
from support import CASES, SOLVERS, assert_same_bits, case, run_case, write
from sweeping import shards

import vehsim

BRIEF = {"stop.time": 0.3}
COMPILED = {"solver.method": "Rodas5P"}
LAW = case("pi_traction")["controller.law"]


def traction(car):
    filtered = car.filtered + 0.6 * (car.wheel_speed - car.filtered)
    error = (car.speed * (1 + car.target) + 0.4) / car.wheel_radius - filtered
    wanted, integral = car.feed_forward + car.kp * error + car.integral, car.integral
    if 0 < wanted < car.demand:
        integral += car.ki * error * car.dt
    return {"torque": min(max(wanted, 0), car.demand), "filtered": filtered, "integral": integral}


def assert_same_run(run, other):
    np.testing.assert_equal(run.signals, other.signals)
    assert run.gear_changes == other.gear_changes


@pytest.mark.parametrize("method", SOLVERS)
def test_a_function_gives_the_same_run_as_the_same_law(method):
    config = case("pi_traction", BRIEF | {"solver.method": method})
    assert_same_run(vehsim.simulate(config, controller=traction), vehsim.simulate(config))


@pytest.mark.parametrize("output", ["torque", "rear_brake"])
def test_a_function_reads_what_a_law_reads_and_leaves_the_other_output_alone(output):
    def function(car):
        seen = car.acceleration + car.gear + car.slip + car.motor_speed / 100
        seen += car.motor_torque * car.time
        return {output: car.demand - seen / 10, "seen": seen}

    law = "seen = acceleration + gear + slip + motor_speed / 100\nseen += motor_torque * time\n"
    controller = {"period": 0.05, "memory.seen": 0, "law": f"{law}{output} = demand - seen / 10"}
    config = case("geared_sprint", COMPILED | {"controller": controller, "brakes.rear_torque": 20})
    run = vehsim.simulate(config, controller=function)
    assert_same_run(run, vehsim.simulate(config))
    assert run["shifts"] > 1


def test_a_function_may_keep_its_memory_by_assigning_to_it():
    def counting(car):
        car.integral += 1
        return {"torque": 10}

    run = vehsim.simulate(case("pi_traction", BRIEF | COMPILED), controller=counting)
    assert run["controller_integral"].tolist() == [1, 11, 21, 30]


@pytest.mark.parametrize("method", SOLVERS)
def test_a_function_is_called_once_a_period_and_its_exceptions_pass_through(method):
    times = []

    def failing(car):
        times.append(car.time)
        return {"torque": 1 / (5 - len(times))}

    with pytest.raises(ZeroDivisionError):
        vehsim.simulate(case("pi_traction", {"solver.method": method}), controller=failing)
    assert times == pytest.approx(0.01 * np.arange(5), abs=1e-15)


@pytest.mark.parametrize(
    ("function", "overrides", "message"),
    [
        (lambda car: 5.0, {}, "must give a dict"),
        (lambda car: {"torque": 1, "integal": 1}, {}, "Did you mean integral"),
        (lambda car: {"torque": None}, {}, "torque = None, which is not a number"),
        (lambda car: {"rear_brake" if car.time else "torque": 1}, {}, "the same outputs"),
        ("traction.py", {}, "must be a function"),
        (traction, {"controller": None}, "needs controller.period"),
        (traction, {"controller": {"law": None, "parameters.speed": 1}}, "already an input"),
    ],
)
def test_a_function_that_is_no_controller_is_refused(function, overrides, message):
    with pytest.raises(vehsim.InputError, match=message):
        vehsim.simulate(case("pi_traction", COMPILED | overrides), controller=function)


def test_a_functions_result_opens_and_says_that_it_cannot_be_rerun(cli):
    run = vehsim.simulate(case("pi_traction", BRIEF | COMPILED), controller=traction)
    run.save("run.h5")
    saved = vehsim.read("run.h5")
    assert_same_run(saved, run)
    assert not saved.can_be_rerun
    assert "cannot be rerun" in cli("show", "run.h5").out
    assert "function traction, so it cannot be rerun" in cli("run", "run.h5", status=2).err
    for rerun in vehsim.Model, lambda config: vehsim.simulate_many(config, {"road.friction": [1]}):
        with pytest.raises(vehsim.InputError, match="cannot be rerun"):
            rerun(saved.config)
    assert_same_run(vehsim.simulate(saved.config, controller=traction), run)
    assert_same_run(vehsim.simulate(vehsim.load("run.h5", {"controller.law": LAW})), run)


@pytest.mark.parametrize("method", SOLVERS)
@pytest.mark.parametrize(
    ("law", "message"),
    [
        ("torque = 5\nx = sqrt(0.045 - time)\ntorque += x", "torque is nan. Line 2 of"),
        ("torque = 5\nif time > 0.045:\n    integral = 1 / filtered", "integral is .* Line 3 of"),
        ("rear_brake = -exp(15000 * time)", "rear_brake is .* Line 1 of"),
    ],
)
def test_a_law_that_fails_names_its_output_time_and_line(method, law, message):
    with pytest.raises(vehsim.SolverError, match=rf"t = 0.05 s.*controller's {message}"):
        run_case("pi_traction", method, {"controller.law": law})


@pytest.mark.parametrize("method", SOLVERS)
def test_a_function_that_gives_no_finite_number_fails_the_run(method):
    with pytest.raises(vehsim.SolverError, match=r"t = 0.01 s.*controller's torque is nan"):
        vehsim.simulate(
            case("pi_traction", {"solver.method": method}),
            controller=lambda car: {"torque": np.nan if car.time else 1},
        )


def test_a_law_fails_only_the_cases_that_take_the_bad_path():
    law = {"controller.law": "torque = 50 / ki if kp else 50"}
    cases = {"controller.parameters.kp": [0, 1, 1], "controller.parameters.ki": [0, 0, 1]}
    many = vehsim.simulate_many(case("pi_traction", BRIEF | law), cases)
    assert many.status.tolist() == ["time", "failed", "time"]
    assert many["end_speed"][0] == many["end_speed"][2] > 0


def write_car_with_law_file(**sections):
    write("car/traction.py", LAW)
    car = {"base": str(CASES / "pi_traction.yaml"), "controller": {"file": "traction.py"}}
    return write("car/car.yaml", json.dumps(car | BRIEF | COMPILED | sections))


def test_a_law_from_a_file_travels_in_its_result(cli):
    cli("run", write_car_with_law_file(), "-o", "run.h5")
    shutil.rmtree("car")
    saved = vehsim.read("run.h5")
    assert saved.config["controller.law"] == LAW
    assert_same_run(saved, run_case("pi_traction", "Rodas5P", BRIEF))
    assert_same_run(vehsim.simulate("run.h5"), saved)
    assert_same_run(vehsim.simulate(pickle.loads(pickle.dumps(saved.config))), saved)


def test_a_fault_in_a_law_names_the_line_of_its_file(cli):
    path = write_car_with_law_file()
    write("car/traction.py", LAW.replace("kp * error", "kp * eror"))
    assert "traction.py:3" in cli("check", path, status=2).err
    text = (CASES / "pi_traction.yaml").read_text().replace("kp * error", "kp * eror")
    line = text[: text.index("eror")].count("\n") + 1
    assert f"inline.yaml:{line}" in cli("check", write("inline.yaml", text), status=2).err


def test_a_law_travels_to_shards_and_a_changed_one_is_not_mixed_in(cli):
    gains = {"from": 1, "to": 4, "count": 64}
    sweep = {"grid": {"controller.parameters.kp": gains}, "signals": ["controller_integral"]}
    path = write_car_with_law_file(sweep=sweep)
    whole, command = vehsim.simulate_many(path), ["sweep", path, "-o", "out.h5"]
    cli(*command, "--shard", "0/2")
    before = shards()
    write("car/traction.py", LAW.replace("0.6", "0.5"))
    assert "another config" in cli(*command, "--shard", "1/2", status=2).err
    assert shards() == before
    write("car/traction.py", LAW)
    cli(*command, "--shard", "1/2")
    shutil.rmtree("car")
    cli("merge", "out.h5")
    assert_same_bits(vehsim.read("out.h5"), whole)
    assert_same_bits(vehsim.simulate_many("out.h5"), whole)
