"""Random cars with every option: on two solvers, and against the plain model."""

import numpy as np
import pytest
from energy import gain, imbalance
from plain_run import Run as PlainRun
from random_cars import difference, solver_difference
from random_powertrains import FAMILIES
from support import write

import vehsim
from vehsim.config.resolved import to_yaml

NEW_FAMILIES = ["geared", "mixed", "driven"]
NOT_IN_THE_PLAIN_MODEL = {"speed_unit", "slip_angle", "cornering_stiffness", "capacity"}
NOT_IN_THE_PLAIN_MODEL |= {"PCY1", "PDY1", "PKY1", "PKY2", "RBX1", "RBX2", "RCX1"}


def plain_form(car):
    """Nested, and with only the keys that the plain model has."""
    tree = {}
    for key, value in car.items():
        *sections, name = key.split(".")
        branch = tree
        for section in sections:
            branch = branch.setdefault(section, {})
        if name not in NOT_IN_THE_PLAIN_MODEL or "clutch" in sections:
            branch[name] = plain_form(value) if isinstance(value, dict) else value
    return tree


def plain_difference(car):
    path = write("car.yaml", to_yaml(plain := plain_form(car)))
    status, reference = PlainRun(path).solve()
    units = {"drive.torque_curve.speed_unit": "rad/s", "solver.method": "Rodas5P"}
    if isinstance(plain.get("battery", {}).get("motor_efficiency"), dict):
        units["battery.motor_efficiency.speed_unit"] = "rad/s"
    run = vehsim.simulate(vehsim.load(plain, units))
    assert run.status == status
    if "gear" in run:
        np.testing.assert_array_equal(run["gear"], reference["gear"])
    return difference(run, reference)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("family", NEW_FAMILIES)
def test_a_random_car_closes_its_ledger_and_gains_no_energy(family, seed):
    run = vehsim.simulate(vehsim.load(FAMILIES[family](seed), {"solver.method": "Rodas5P"}))
    assert imbalance(run) < 1e-5
    assert gain(run) < 1e-12


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("family", NEW_FAMILIES)
def test_solvers_agree_on_random_powertrains(family, seed):
    assert solver_difference(FAMILIES[family](seed) | {"stop.time": 4}) < 1e-3


@pytest.mark.parametrize("seed", range(3, 4))
@pytest.mark.parametrize("family", NEW_FAMILIES)
def test_the_plain_model_agrees_on_random_powertrains(family, seed):
    assert plain_difference(FAMILIES[family](seed) | {"stop.time": 2}) < 1e-5


@pytest.mark.parametrize("seed", [258, 626, 660, 867])
def test_a_lagged_or_held_torque_rests_on_the_limiter_in_few_steps(seed):
    solver = {"method": "Rodas5P", "max_steps": 4000}
    assert (
        vehsim.simulate(vehsim.load(FAMILIES["mixed"](seed), {"solver": solver}))["limiter_time"]
        > 2
    )
