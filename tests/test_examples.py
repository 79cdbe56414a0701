"""What the example configs promise."""

import numpy as np
import pytest
from support import ROOT

import vehsim
from vehsim.config.car.cycles import cycle


@pytest.mark.parametrize("name", ["udds", "hwfet", "us06", "wltc"])
def test_the_electric_car_keeps_to_each_cycle(name):
    overrides = {"driver.cycle": name, "solver.method": "Rodas5P"}
    run = vehsim.simulate(vehsim.load(ROOT / "configs" / "electric_range.yaml", overrides))
    target = cycle(name)
    assert run["end_time"] == target.knots[-1]
    seen = abs(run["speed"] - np.interp(run.time, target.knots, target.values)).max()
    assert seen <= run["peak_speed_error"] + 1e-6 < 0.5
    assert run["end_position"] == pytest.approx(np.trapezoid(target.values, target.knots), rel=1e-3)
