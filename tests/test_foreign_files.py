"""Opening someone else's result reads no other file, and exporting it gives no formula."""

import shutil

import h5py
import numpy as np
import pytest
from support import REFERENCE, ROOT, write

import vehsim
from vehsim.config.resolved import as_mapping, to_yaml

OPENERS = [vehsim.read, vehsim.load, lambda path: vehsim.load({"base": path})]


@pytest.fixture
def result():
    return shutil.copy(ROOT / "tests" / "format_1" / "run.h5", "run.h5")


def link(file):
    file["extra"] = h5py.ExternalLink("private.h5", "numbers")


def nested_link(file):
    file.create_group("inner")["extra"] = h5py.ExternalLink("private.h5", "numbers")
    file["extra"] = h5py.SoftLink("/inner/extra")


def raw_storage(file):
    file.create_dataset("extra", (3,), "u1", external=[("private.h5", 0, 3)])


def virtual_dataset(file):
    layout = h5py.VirtualLayout((3,), float)
    layout[:] = h5py.VirtualSource("private.h5", "numbers", (3,))
    file.create_virtual_dataset("extra", layout)


@pytest.mark.parametrize("opener", OPENERS)
@pytest.mark.parametrize("add", [link, nested_link, raw_storage, virtual_dataset])
def test_data_in_another_file_is_refused(result, add, opener):
    with h5py.File("private.h5", "w") as file:
        file["numbers"] = [1.0, 2.0, 3.0]
    with h5py.File(result, "r+") as file:
        add(file)
    with pytest.raises(vehsim.InputError, match="extra' from another file"):
        opener(result)


def test_data_that_was_never_written_is_refused(result):
    with h5py.File(result, "r+") as file:
        file.create_dataset("extra", (10**8,), float, chunks=True)
    with pytest.raises(vehsim.InputError, match="larger than the file could hold"):
        vehsim.read(result)


def test_a_compressed_result_opens(result):
    with h5py.File(result, "r+") as file:
        file.create_dataset("extra", data=np.zeros(10**6), compression="gzip")
    assert not vehsim.read(result)["extra"].any()


def store(result, **sections):
    with h5py.File(result, "r+") as file:
        file.attrs["config"] = to_yaml(as_mapping(vehsim.load(REFERENCE)) | sections)


@pytest.mark.parametrize("opener", OPENERS)
@pytest.mark.parametrize(
    "section",
    [
        {"tire": {"file": "private.csv"}},
        {"tire.File": "private.csv"},
        {"controller": {"period": 0.1, "file": "private.csv"}},
        {"measured": {"speed": {"file": "private.csv", "time": 1, "value": 2}}},
        {"sweep": {"table": "private.csv"}},
        {"base": "private.csv"},
    ],
)
def test_a_stored_config_may_name_no_file(result, section, opener):
    write("private.csv", "time,vehicle.mass\n0,300\n1,400\n")
    store(result, **section)
    with pytest.raises(vehsim.InputError, match="names another file"):
        opener(result)


def test_a_stored_sweep_of_files_must_hold_them(result):
    store(result, sweep={"grid": {"tire.file": ["private.tir"]}})
    with pytest.raises(vehsim.InputError, match="lacks the configs of its swept"):
        vehsim.load(result)


def test_a_name_is_no_formula_in_csv(result, cli):
    with h5py.File(result, "r+") as file:
        file["=1+1"] = file["speed"][()]
    assert "'=1+1" in cli("export", result).out.splitlines()[0].split(",")
