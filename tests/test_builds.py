"""What is compiled: for which lane width, and when it is compiled again."""

import os
import shutil
import subprocess
import sys
from itertools import product

import numba
import pytest
from support import ROOT, SPRINT, assert_same_bits

import vehsim
from vehsim.kernels import cache, jit
from vehsim.kernels.lanes.primitives import LANES

CASES = {"drive.gear_ratio": [2 + i / 10 for i in range(50)]}
SWEEP = f"""
import sys, vehsim
from vehsim.kernels.lanes.primitives import LANES
vehsim.simulate_many(sys.argv[1], {CASES}, signals=["speed"]).save("other.h5")
print(LANES)
"""


@jit.kernel
def trail(start, stop, step):
    total, last = 0, (0, 0.5)
    for i in range(start, stop, step):
        for j in range(i):
            total = (3 * total + j) % 1009
        last = (i, last[1] + total)
    return total + last[0] * last[1]


def test_a_kernel_loops_as_python_does():
    compiled = numba.njit(lambda start, stop, step: trail(start, stop, step))
    for span in product(range(-3, 6), range(-3, 6), (-2, -1, 1, 3)):
        assert compiled(*span) == trail(*span), span


def test_the_other_lane_width_gives_the_same_bits():
    other = {16: "32", 32: "16"}[LANES]
    command, environment = (
        [sys.executable, "-c", SWEEP, SPRINT],
        os.environ | {"VEHSIM_LANES": other},
    )
    assert subprocess.check_output(command, env=environment, text=True).strip() == other
    assert_same_bits(
        vehsim.read("other.h5"), vehsim.simulate_many(SPRINT, CASES, signals=["speed"])
    )


@pytest.mark.parametrize(
    ("source", "is_compiled"),
    [("kernels/car/gearbox.py", True), ("declarations/states.py", True), ("errors.py", False)],
)
def test_the_cache_key_follows_every_compiled_source(source, is_compiled, tmp_path, monkeypatch):
    copy = shutil.copytree(
        ROOT / "vehsim", tmp_path / "vehsim", ignore=shutil.ignore_patterns("*.pyc")
    )
    usual = cache.cache_folder()
    monkeypatch.setattr(cache, "__file__", str(copy / "kernels" / "cache.py"))
    monkeypatch.setattr(cache, "source_digest", cache.source_digest.__wrapped__)
    assert cache.cache_folder.__wrapped__() == usual
    with (copy / source).open("a") as file:
        file.write("# An edit.\n")
    assert (cache.cache_folder.__wrapped__() != usual) == is_compiled
