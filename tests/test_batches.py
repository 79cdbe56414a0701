"""simulate_many."""

import threading
from functools import partial

import numpy as np
import pytest
from random_powertrains import FAMILIES
from support import CASE_NAMES, REFERENCE, SPRINT, assert_same_bits, case, run_case

import vehsim
from vehsim.declarations.options import metrics_of, signals_of
from vehsim.simulation.many import LEAST_COMPILED_STEPS
from vehsim.simulation.plan import USUAL_STEPS, Plan


def own_parameters(config):
    """The keys that only some cars have, and which may shrink a little in any of them."""
    parameters = [key for key in config.values if key.startswith("controller.parameters.")]
    others = ["drive.gearbox.ratios.2", "drive.gearbox.shift_speed.1", "drive.gearbox.shift_time"]
    others += ["controller.period", "driver.preview", "drive.shaft.stiffness", "battery.capacity"]
    fitted = [key for key in others if key.removesuffix(".1") in config.values]
    return parameters + fitted


def varied_cases(config, count):
    rng = np.random.default_rng(1)
    cases = {"vehicle.mass": config["vehicle.mass"] * rng.uniform(0.7, 1.3, count)}
    resistances = {"vehicle.drag_area": 1, "vehicle.rolling_resistance": 0.02}
    if "vehicle.road_load.A" in config.values:
        resistances = {"vehicle.downforce_area": 1}
    cases |= {key: rng.choice([0, most], count) for key, most in resistances.items()}
    return cases | {k: config[k] * rng.uniform(0.9, 1, count) for k in own_parameters(config)}


SOURCES = {name: partial(case, name) for name in CASE_NAMES} | {
    f"{family}_{seed}": partial(vehsim.load, FAMILIES[family](seed))
    for family, count in {"core": 12, "geared": 2, "mixed": 6, "driven": 2}.items()
    for seed in range(count)
}


@pytest.mark.parametrize("source", SOURCES)
def test_a_case_has_the_same_bits_in_any_batch_and_alone(source):
    config = SOURCES[source]({"solver.method": "Rodas5P"})
    cases, signals = varied_cases(config, 70), signals_of(config.values)
    whole = vehsim.simulate_many(config, cases, signals=signals, metrics=metrics_of(config.values))
    order = np.random.default_rng(2).permutation(70)[:41]
    part = vehsim.simulate_many(
        config, {key: column[order] for key, column in cases.items()}, signals=["slip"]
    )
    for name in part.columns:
        np.testing.assert_array_equal(part[name], whole[name][order], name)
    for i in (0, 33, 69):
        run = vehsim.simulate(
            vehsim.load(config, {key: column[i] for key, column in cases.items()})
        )
        assert run.status == whole.status[i]
        np.testing.assert_equal(run.metrics, {name: whole[name][i] for name in run.metrics})
        for name in signals:
            np.testing.assert_array_equal(run[name][:-1], whole[name][i, : len(run.time) - 1], name)


def two_ways(method, count):
    config = case("sprint_75m", {"solver.method": method})
    cases = {"drive.gear_ratio": np.linspace(2, 8, count)}
    for workers in (1, 2):
        yield vehsim.simulate_many(config, cases, signals=["speed", "grip"], workers=workers)


def test_processes_do_not_change_the_bits():
    assert_same_bits(*two_ways("Radau", 9))


def test_threads_do_not_change_the_bits(monkeypatch):
    batches = two_ways("Rodas5P", LEAST_COMPILED_STEPS // USUAL_STEPS + 50)
    alone, fill, both_began, threads = next(batches), Plan.fill, threading.Barrier(2), set()

    def fill_together(*arguments):
        threads.add(threading.current_thread())
        both_began.wait(60)
        fill(*arguments)

    monkeypatch.setattr(Plan, "fill", fill_together)
    assert_same_bits(alone, next(batches))
    assert len(threads) == 2


def test_default_method_is_radau_for_one_and_rodas_for_many():
    assert vehsim.simulate(REFERENCE).method == "Radau"
    assert vehsim.simulate_many(REFERENCE, {"drive.torque": [1]}).method == "Rodas5P"


@pytest.mark.parametrize(("end", "method"), [(0.99, "Radau"), (1.01, "Rodas5P")])
def test_a_run_with_over_a_thousand_knots_or_samples_is_compiled_by_default(end, method, caplog):
    # The distance stops them long before the solver has met many.
    times = np.arange(0, end, 1e-3)
    brief = {"stop.time": end, "stop.distance": 1e-4}
    logged = {"drive.torque": {"time": times, "value": 600 + times}}
    sampled = {"controller": {"period": 1e-3, "law": "torque = 600"}}
    for many in logged, sampled:
        caplog.clear()
        with caplog.at_level("INFO", "vehsim"):
            assert vehsim.simulate(case("reference", brief | many)).method == method
        assert ("uses Rodas5P" in caplog.text) == (method == "Rodas5P")
        assert run_case("reference", "BDF", brief | many).method == "BDF"


def test_a_hopeless_case_fails_and_the_rest_finish():
    config = case("reference", {"solver.method": "RK45", "solver.max_steps": 2000})
    many = vehsim.simulate_many(
        config, {"vehicle.wheel_inertia": [5, 1e-9, 4], "drive.torque": [300] * 3}
    )
    assert many.to_pandas()["status"].tolist() == ["time", "failed", "time"]


def test_outcomes_and_trajectories_after_a_stop():
    many = vehsim.simulate_many(
        SPRINT, {"vehicle.com_height": [0.28, 0.9], "stop.distance": [20, 20]}, signals="speed"
    )
    assert many.status.tolist() == ["distance", "front_lift"]
    assert (np.isnan(many["speed"]) == (many.time > many["end_time"][:, None])).all()
    assert not any(name.startswith("time_to") for name in many.columns)


def test_parameters_take_units_words_and_parts_of_a_cosine():
    surfaces = vehsim.simulate_many(
        case("ice_patch"),
        {"tire.surface": ["ice", "dry", "ice"], "Vehicle.Mass": ["1.2 t", 1500, 900]},
    )
    alone = run_case("ice_patch", "Rodas5P", {"tire.surface": "ice", "vehicle.mass": 1200})
    assert surfaces["end_speed"][0] == alone["end_speed"]
    assert surfaces["tire.surface"].tolist() == ["ice", "dry", "ice"]
    waves = vehsim.simulate_many(case("rocking"), {"drive.torque.amplitude": [20, 30]})
    assert (
        waves["end_speed"][1]
        == run_case("rocking", "Rodas5P", {"drive.torque.amplitude": 30})["end_speed"]
    )


@pytest.mark.parametrize(
    ("parameters", "options", "message"),
    [
        ({"vehicle.mass": np.array([300, -1])}, {}, "vehicle.mass = -1.0: must be above 0"),
        ({"vehicle.mass": [300, np.nan]}, {}, "finite"),
        ({"vehicle.mass": [1, 2], "drive.torque": [1]}, {}, "one length"),
        ({"vehicle.mas": [300]}, {}, "Did you mean vehicle.mass"),
        ({"vehicle.mass": []}, {}, "no values"),
        ({"vehicle.mass": 300}, {}, "must be a list"),
        ({"vehicle.mass": np.ones((2, 2))}, {}, "must be a list"),
        ({"solver.method": ["BDF"]}, {}, "cannot be swept"),
        ({"tire.D": [1]}, {}, "does not have it"),
        ({"tire.coefficients.PPX1": [1]}, {}, "lacks it"),
        ({"tire.coefficients.PCX1": [1.5, 2.6]}, {}, "changes sign.*PCX1 = 2.6"),
        ({"drive.torque.phase": [1]}, {}, "not a cosine"),
        ({"drive.torque": [1]}, {"signals": ["sped"]}, "Did you mean speed"),
        ({"drive.torque": [1]}, {"metrics": ["slip"]}, "no metric"),
        ({}, {}, "no cases"),
    ],
)
def test_bad_batches_are_refused(parameters, options, message):
    with pytest.raises(vehsim.InputError, match=message):
        vehsim.simulate_many(REFERENCE, parameters, **options)
