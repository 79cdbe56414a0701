import gc
import logging
import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from support import case

import vehsim
from vehsim.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# As in the command line: compiling makes millions of objects that all live on.
gc.set_threshold(1_000_000)


@pytest.fixture(scope="session", autouse=True)
def builds_compiled_apart():
    """Two workers each compile half of the kernels, where both would compile them all."""
    worker = os.environ.get("PYTEST_XDIST_WORKER")
    if worker not in ("gw0", "gw1"):
        return
    for name in ("reference", "every_state"):
        compiled = case(name, {"stop.time": 0.01, "solver.method": "Rodas5P"})
        if worker == "gw0":
            vehsim.simulate(vehsim.load(compiled, {"solver.method": "Radau"}))
            vehsim.simulate(compiled)
        else:
            vehsim.simulate_many(compiled, {"vehicle.mass": [300, 400]}, signals=["slip"])
            model = vehsim.Model(compiled)
            model.events[0](0, model.y0, model.update(0, model.y0, model.held0))


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command line in this process, and check its exit status."""
    monkeypatch.setattr("vehsim.cli.leave_on_ctrl_c", lambda: None)

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["vehsim", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as leaving:
            main()
        logging.getLogger("vehsim").handlers.clear()
        out, err = capsys.readouterr()
        assert leaving.value.code == status, err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture(scope="session")
def tire_data():
    if "VEHSIM_TIRE_DATA" not in os.environ:
        pytest.skip("VEHSIM_TIRE_DATA does not name a folder of third-party tires and force tables")
    return Path(os.environ["VEHSIM_TIRE_DATA"])
