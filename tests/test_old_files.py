"""Results that the first release wrote rerun to what they hold."""

import numpy as np
from support import ROOT, STATES

import vehsim
from vehsim.declarations.outputs import EFFORT

FOLDER = ROOT / "tests" / "format_1"
SOLVERS_WORK = {*EFFORT, "steps", "rhs_calls"}


def assert_same_results(new, old, names):
    """Within the limits of the reference cases, since the solvers' steps may change."""
    for name in sorted({*names} - SOLVERS_WORK):
        if np.asarray(old[name]).dtype.kind != "f":
            np.testing.assert_array_equal(new[name], old[name], name)
            continue
        is_motion = name in STATES or name.startswith(("time", "end_", "speed_at", "distance_to"))
        limit = (1e-5 if is_motion else 1e-3) * np.nan_to_num(np.abs(old[name])).max()
        np.testing.assert_allclose(new[name], old[name], rtol=0, atol=limit + 1e-12, err_msg=name)


def test_a_run_of_format_1_reruns_to_the_same_results():
    old, new = vehsim.read(FOLDER / "run.h5"), vehsim.simulate(FOLDER / "run.h5")
    assert (new.status, new.method) == (old.status, old.method)
    assert_same_results(new, old, ["time", *old.signals, *old.metrics])


def test_a_sweep_of_format_1_reruns_to_the_same_results():
    old, new = vehsim.read(FOLDER / "sweep.h5"), vehsim.simulate_many(FOLDER / "sweep.h5")
    assert_same_results(new, old, old.columns)
