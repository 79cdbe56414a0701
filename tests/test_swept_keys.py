"""Whatever is swept, and at 0 too, a case equals that case alone."""

import zlib
from contextlib import suppress

import numpy as np
import pytest
from support import FULL_TIRE, case

import vehsim
from vehsim.config.car.keys import NUMERIC
from vehsim.declarations.keys import COEFFICIENT
from vehsim.declarations.options import metrics_of

BRIEF = {"solver.method": "Rodas5P", "stop.time": 0.3, "output": {"times": [0]}}
WAVE = {"offset": 0.5, "amplitude": 0.1, "angular_frequency": 9}
CORNERING = {"tire.slip_angle": 0.05, "initial.speed": 9}
NO_COMBINED_SLIP = {n: v for n, v in FULL_TIRE.items() if n[0] not in "RQS" and n[:2] != "PP"}
del NO_COMBINED_SLIP["NOMPRES"], NO_COMBINED_SLIP["INFLPRES"], NO_COMBINED_SLIP["PKY6"]
SLIP_CONTROLS = {"drive.traction_control.slip": 0.01, "brakes.anti_lock.slip": 0.01}
CARS = {
    "core": case(
        "sprint_75m", BRIEF | SLIP_CONTROLS | {"brakes.rear_torque": 30, "road.friction": WAVE}
    ),
    "geared": case("every_state", BRIEF | {"initial": {"speed": 17.2, "gear": 1}}),
    "controlled": case("pi_traction", BRIEF),
    "driven": case("town_electric", BRIEF | {"driver.speed": 8, "initial.speed": 9}),
    "constant_tire": case("wheelspin", BRIEF | {"tire": {"model": "constant", "surface": "dry"}}),
    "peak_tire": case("peak_tire", BRIEF),
    "brush_tire": case("brush_tire", BRIEF | CORNERING | {"tire.cornering_stiffness": 6e4}),
    "pure_tire": case(
        "standing_start", BRIEF | CORNERING | {"tire.coefficients": NO_COMBINED_SLIP}
    ),
    "full_tire": case(
        "standing_start",
        BRIEF | CORNERING | {"tire": {"version": "6.1", "coefficients": FULL_TIRE}},
    ),
}


def keys_of(name, config):
    """Each car takes the keys that it is there for."""
    keys = [
        *NUMERIC,
        *(key for key in config.values if key.startswith("controller.") and key in NUMERIC),
    ]
    if name in ("pure_tire", "full_tire"):
        return [key for key in keys if key.startswith(COEFFICIENT)]
    keys = [key for key in dict.fromkeys(keys) if not key.startswith(COEFFICIENT)]
    return [key for key in keys if key.startswith("tire.") or not name.endswith("_tire")]


def alone(config, key):
    """By value: 0, a value near the car's own, and a small one, wherever the car can take them."""
    rng, own, runs = np.random.default_rng(zlib.crc32(key.encode())), None, {}
    with suppress(KeyError):
        own = config[key]
    near = [own * rng.uniform(0.8, 1)] if isinstance(own, float) and own else []
    for value in [0.0, *(near or [1.0 if NUMERIC[key].whole else rng.uniform(0.005, 0.02)])]:
        if not NUMERIC[key].allows(value):
            continue
        with suppress(vehsim.InputError):
            config.case_values({key: np.array([value])})
            try:
                runs[value] = vehsim.simulate(vehsim.load(config, {key: value}))
            except vehsim.SolverError as failure:
                runs[value] = failure.run
    return runs


@pytest.mark.parametrize("name", CARS)
def test_a_case_equals_that_case_alone_for_every_key(name):
    config, compared, unequal = CARS[name], 0, []
    for key in keys_of(name, config):
        if not (runs := alone(config, key)):
            continue
        many = vehsim.simulate_many(config, {key: list(runs)}, metrics=metrics_of(config.values))
        for i, (value, run) in enumerate(runs.items()):
            compared += 1
            shared = [metric for metric in run.metrics if metric in many]
            ours, theirs = (
                [run[metric] for metric in shared],
                [many[metric][i] for metric in shared],
            )
            if run.status != many.status[i] or not np.array_equal(ours, theirs, equal_nan=True):
                unequal.append((key, value))
    assert not unequal
    assert compared > 5
