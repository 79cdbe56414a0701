"""Opening someone else's result reads no other file, and exporting it gives no formula."""

import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import FULL_TIRE, REFERENCE, ROOT, assert_same_bits, write
from sweeping import SWEEP, write_sweep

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


def sweep_of_two_tires(cli):
    for name, grip in (("a.tir", 1.0), ("b.tir", 1.2)):
        save_tire(name, grip)
    write("car.yaml", f"base: {REFERENCE}\nsweep: {{grid: {{tire.file: [a.tir, b.tir]}}}}")
    cli("sweep", "car.yaml", "-o", "tires.h5")


def save_tire(name, grip):
    Path(name).unlink(missing_ok=True)
    vehsim.load_tire({"version": 6.1, "coefficients": FULL_TIRE | {"PDX1": grip}}).save(name)


def test_a_stored_sweep_of_files_takes_overrides_while_they_are_unchanged(cli):
    sweep_of_two_tires(cli)
    heavier = (vehsim.load(name, {"vehicle.mass": 350}) for name in ("tires.h5", "car.yaml"))
    assert_same_bits(*map(vehsim.simulate_many, heavier))


@pytest.mark.parametrize("change", [lambda: save_tire("b.tir", 0.5), Path("b.tir").unlink])
def test_a_stored_sweep_never_takes_in_a_changed_file(cli, change):
    sweep_of_two_tires(cli)
    change()
    rerun = vehsim.simulate_many("tires.h5", metrics=["peak_slip"])
    assert rerun["end_speed"].tolist() == vehsim.read("tires.h5")["end_speed"].tolist()
    for source in (vehsim.load("tires.h5", {"vehicle.mass": 350}), {"base": "tires.h5"}):
        with pytest.raises(vehsim.InputError, match=r"sweeps tire\.file, .* moved or changed"):
            vehsim.simulate_many(source)


def test_a_shard_may_take_nothing_from_another_file(cli):
    write_sweep(2)
    cli(*SWEEP, "--shard", "0/1")
    with h5py.File("private.h5", "w") as file:
        file["numbers"] = [1.0]
    with h5py.File(next(Path("out.h5.shards").glob("*-0.h5")), "r+") as file:
        del file["end_speed"]
        file["end_speed"] = h5py.ExternalLink(Path("private.h5").absolute(), "numbers")
    assert "from another file" in cli("merge", "out.h5", status=2).err
