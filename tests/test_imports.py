"""A small job imports no library that it does not need."""

import subprocess
import sys

import pytest
from support import REFERENCE

import vehsim

NEVER = {"h5py", "matplotlib", "pandas", "scipy.signal", "scipy.stats"}
JOBS = {
    "run": f"cli('run', {str(REFERENCE)!r})",
    "tire fit": """
kappa = np.linspace(-0.3, 0.3, 200)
fx = vehsim.Curve(12, 1.6, 1200, 0.3)(kappa)
rows = np.column_stack([np.full(200, 1000), kappa, fx])
np.savetxt('rig.csv', rows, delimiter=',', header='fz,kappa,fx', comments='')
cli('tire', 'fit', 'rig.csv')
""",
    "calibrate": f"""
log = '{{time: [0.5, 1, 1.5, 2], value: [2.3, 4.7, 6.9, 9.3]}}'
Path('car.yaml').write_text('base: ' + json.dumps({str(REFERENCE)!r}) + '\\nmeasured.speed: ' + log)
cli('calibrate', 'car.yaml', '--vary', 'vehicle.mass=280:340')
""",
}
PROGRAM = """
import json, sys
from pathlib import Path
import numpy as np
import vehsim
from vehsim.cli import main

def cli(*words):
    sys.argv[1:] = words
    try:
        main()
    finally:
        print(*sys.modules)
"""


def imported_by(job):
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM + job], text=True)
    return set(printed.splitlines()[-1].split())


def test_compiled_code_loads_without_the_compilers_library():
    vehsim.simulate(vehsim.load(REFERENCE, {"solver.method": "Rodas5P"}))
    modules = imported_by(f"cli('run', {str(REFERENCE)!r}, 'solver.method=Rodas5P')")
    assert modules & {"numba", "numba.np.arraymath", "scipy.linalg"} == {"numba"}


@pytest.mark.parametrize("job", JOBS)
def test_imports(job):
    modules = imported_by(JOBS[job])
    assert "vehsim.config.load" in modules
    assert sorted(modules & NEVER) == []
