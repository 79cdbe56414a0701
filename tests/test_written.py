"""Whatever config vehsim writes, it reads."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from support import case, write

import vehsim
from vehsim.config.written import yaml_naming_files
from vehsim.results.config_file import save_config


def logged_car(samples):
    times, speeds = np.arange(samples) / 1000, np.random.default_rng(0).random(samples)
    np.savetxt("log.csv", np.column_stack([times, speeds]), delimiter=",", header="t,v")
    log = {"file": "log.csv", "time": "t", "value": "v", "unit": "km/h", "start": 0.01}
    return case("reference", {"measured.speed": log, "vehicle.mass": 321})


def assert_same_car(first, second):
    assert first.values == second.values
    assert np.array_equal(first.measured["speed"].knots, second.measured["speed"].knots)
    assert np.array_equal(first.measured["speed"].values, second.measured["speed"].values)


@pytest.mark.parametrize(
    ("samples", "files"), [(100, ["best.yaml"]), (60_001, ["best.tables.h5", "best.yaml"])]
)
def test_a_saved_config_reads_back_in_another_folder(samples, files):
    car = logged_car(samples)
    Path("out").mkdir()
    save_config(car, "out/best.yaml", force=False)
    Path("log.csv").unlink()
    moved = Path(shutil.move("out", "moved"))
    assert sorted(path.name for path in moved.iterdir()) == files
    assert "mass: 321" in (moved / "best.yaml").read_text()
    assert_same_car(vehsim.load(moved / "best.yaml"), car)


def test_a_file_in_the_way_of_the_tables_is_kept():
    write("best.tables.h5", "mine")
    with pytest.raises(vehsim.InputError, match=r"best\.tables\.h5 exists"):
        save_config(logged_car(60_001), "best.yaml", force=False)
    assert Path("best.tables.h5").read_text() == "mine"


def test_a_checked_config_names_its_long_tables_files():
    car = logged_car(100)
    text = yaml_naming_files(car)
    assert "log.csv" in text
    assert_same_car(vehsim.load(write("elsewhere/checked.yaml", text)), car)
