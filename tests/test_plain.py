"""The plain model, which writes the reference trajectories, still writes the stored ones."""

import numpy as np
import pytest
from plain_run import Run, write_reference
from support import CASES, error, expected, write

QUICK = [
    "reference",
    "pulse",
    "ice_patch",
    "wheelie",
    "brush_tire",
    "battery_sprint",
    "brief_upshift",
]


@pytest.mark.parametrize("name", QUICK)
def test_the_plain_model_writes_the_stored_trajectory(name):
    path = write(f"{name}.yaml", (CASES / f"{name}.yaml").read_text())
    write_reference(path)
    written = np.genfromtxt(path.with_suffix(".csv"), delimiter=",", names=True)
    stored = expected(name)
    assert written.dtype.names == stored.dtype.names
    for column in stored.dtype.names:
        assert error(written[column], stored[column]) < 1e-7, column


def test_the_plain_model_refuses_a_key_that_it_would_ignore():
    path = write("windy.yaml", (CASES / "reference.yaml").read_text() + "road: {wind: 3}\n")
    with pytest.raises(ValueError, match=r"has no road\.wind"):
        Run(path)
