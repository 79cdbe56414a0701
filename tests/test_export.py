"""Exports hold the numbers of the HDF5 file, as other programs read them."""

import csv
import io
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from scipy.io import loadmat
from support import FULL_TIRE, REFERENCE, ROOT, SPRINT, case, write

import vehsim
from vehsim.results.export import write_csv

TIRES = ["=1+1.tir", "Reifen_ä 車.tir"]
# A workbook keeps 16 digits.
SIXTEEN_DIGITS = {"rel": 1e-15, "abs": 0}

needs_octave = pytest.mark.skipif(
    "VEHSIM_NEEDS_OCTAVE" not in os.environ and not shutil.which("octave-cli"),
    reason="Octave is not installed",
)


@pytest.fixture
def run():
    grade = {"distance": np.arange(50.0), "value": np.linspace(0, 0.01, 50)}
    more = {"road.grade": grade, "report.distances": [2.5, 500], "solver.method": "Rodas5P"}
    (result := vehsim.simulate(case("sprint_75m", more))).save("run.h5")
    return result


@pytest.fixture
def batch():
    for name, friction in zip(TIRES, (0.5, 1), strict=True):
        coefficients = FULL_TIRE | {"LMUX": friction}
        write(name, vehsim.load_tire({"version": 6.1, "coefficients": coefficients}).to_tir())
    grid = {"tire.file": TIRES, "drive.torque": [300, 600], "stop.time": [0.5, 1]}
    config = {"base": str(REFERENCE), "sweep": {"grid": grid, "signals": ["drive_torque", "speed"]}}
    (result := vehsim.simulate_many(write("car.yaml", json.dumps(config)))).save("sweep.h5")
    return result


def sheets(name):
    """Each sheet's columns, by heading."""
    book = openpyxl.load_workbook(name)
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    return {
        sheet.title: {heading: cells for heading, *cells in sheet.iter_cols(values_only=True)}
        for sheet in book
    }


def octave(file, expression):
    code = f"x = load('{file}'); {expression}"
    return subprocess.check_output(["octave-cli", "--norc", "--eval", code], encoding="utf-8")


def octave_numbers(file, expression):
    return np.array(octave(file, f"printf('%.17g ', {expression})").split(), float)


def test_a_runs_workbook(cli, run):
    cli("export", "run.h5", "-o", "run.XLSX")
    book = sheets(Path("run.XLSX").rename("run.xlsx"))
    assert list(book["signals"])[:3] == ["time (s)", "position (m)", "speed (m/s)"]
    for heading, cells in book["signals"].items():
        assert cells == pytest.approx(run[heading.split()[0]], **SIXTEEN_DIGITS)
    metrics = dict(zip(book["metrics"]["metric"], book["metrics"]["value"], strict=True))
    assert metrics.pop("time_to_500m") is metrics.pop("speed_at_500m") is None
    reached = {name: value for name, value in run.metrics.items() if "500m" not in name}
    assert metrics == pytest.approx(reached, **SIXTEEN_DIGITS)
    settings = list(zip(*(book["config"][name] for name in ("key", "value", "unit")), strict=True))
    assert ("vehicle.mass", run.config["vehicle.mass"], "kg") in settings
    assert ("report.distances", "[2.5, 500.0]", "m") in settings
    units = {key: unit for key, _, unit in settings}
    assert (units["stop.distance"], units["road.grade.value"]) == ("m", "rise/run")
    assert book["tables"]["road.grade.distance (m)"] == list(range(50))


def test_a_sweeps_workbook_keeps_text_as_text(cli, batch):
    cli("export", "sweep.h5", "-o", "sweep.xlsx", "--signals")
    book = sheets("sweep.xlsx")
    assert book["cases"]["tire.file"] == batch["tire.file"].tolist()
    assert book["cases"]["status"] == ["time"] * 8
    assert book["cases"]["end_speed (m/s)"] == pytest.approx(batch["end_speed"], **SIXTEEN_DIGITS)
    units = dict(zip(book["config"]["key"], book["config"]["unit"], strict=True))
    assert units["sweep.grid.drive.torque"] == "N m"
    speeds = batch["speed"][~np.isnan(batch["speed"])]
    assert book["signals"]["speed (m/s)"] == pytest.approx(speeds, **SIXTEEN_DIGITS)


def test_a_sheet_is_filled_to_its_last_row_and_no_further(cli, batch, monkeypatch):
    rows = int((~np.isnan(batch["speed"])).sum())
    command = ["export", "sweep.h5", "-o", "sweep.xlsx", "--signals"]
    monkeypatch.setattr("vehsim.results.export.workbook.MOST_ROWS", rows - 1)
    assert f"need {rows} rows" in (refusal := cli(*command, status=2).err)
    assert "Export to .csv or .mat" in refusal
    monkeypatch.setattr("vehsim.results.export.workbook.MOST_ROWS", rows)
    cli(*command)


def test_a_sweep_too_large_for_a_mat_file(cli, batch, monkeypatch):
    monkeypatch.setattr("vehsim.results.export.matlab.MOST_BYTES", 1000)
    assert "h5read" in cli("export", "sweep.h5", "-o", "sweep.mat", status=2).err
    assert not Path("sweep.mat").exists()


@needs_octave
def test_octave_loads_a_run(cli, run):
    cli("export", "run.h5", "-o", "run.mat")
    every = "x.time, struct2cell(x.signals){:}, struct2cell(x.metrics){:}"
    expected = np.hstack([run.time, *run.signals.values(), *run.metrics.values()])
    np.testing.assert_array_equal(octave_numbers("run.mat", every), expected)
    words = "x.status, x.units.signals.speed, x.units.metrics.time_to_2_5m, class(x.metrics.steps)"
    assert octave("run.mat", f"printf('%s,', {words})") == "distance,m/s,s,double,"
    assert octave_numbers("run.mat", "x.tables.road_grade_distance").tolist() == list(range(50))


@needs_octave
def test_octave_loads_a_sweep(cli, batch):
    cli("export", "sweep.h5", "-o", "sweep.mat")
    some = "x.parameters.drive_torque, x.metrics.end_speed, x.signals.speed(3, :)"
    expected = np.hstack([batch["drive.torque"], batch["end_speed"], batch["speed"][2]])
    np.testing.assert_array_equal(octave_numbers("sweep.mat", some), expected)
    words = "x.parameters.tire_file{[1, 8]}, cellstr(x.status){8}, x.units.parameters.drive_torque"
    assert octave("sweep.mat", f"printf('%s,', {words})") == f"{','.join(TIRES)},time,N m,"


@needs_octave
def test_octave_loads_the_hdf5_file_of_a_sweep_over_words():
    surfaces = vehsim.simulate_many(case("ice_patch"), {"tire.surface": ["ice", "dry"]})
    surfaces.save("sweep.h5")
    assert octave("sweep.h5", "disp(x.tire_surface)").split() == ["ice", "dry"]


def test_the_config_in_a_mat_file_runs(cli):
    cli("run", SPRINT, "solver.method=Rodas5P", "-o", "run.h5")
    cli("export", "run.h5", "-o", "run.mat")
    saved = loadmat("run.mat", simplify_cells=True)
    again = vehsim.simulate(write("again.yaml", saved["config"]))
    assert again["end_time"] == saved["metrics"]["end_time"]


def test_gear_changes(cli):
    (run := vehsim.simulate(case("geared_sprint"))).save("run.h5")
    times = pytest.approx([change.time for change in run.gear_changes], **SIXTEEN_DIGITS)
    for name in ("run.xlsx", "run.mat"):
        cli("export", "run.h5", "-o", name)
    assert sheets("run.xlsx")["gear_changes"]["time (s)"] == times
    assert loadmat("run.mat", simplify_cells=True)["gear_changes"]["time"] == times


def test_a_stiffness_study(cli):
    path = ROOT / "tests" / "format_1" / "stiffness.h5"
    seconds = pytest.approx(vehsim.read(path).trial_columns()["seconds"], nan_ok=True)
    for name in ("study.xlsx", "study.mat"):
        cli("export", path, "-o", name)
    assert np.array(sheets("study.xlsx")["trials"]["seconds (s)"], float) == seconds
    assert loadmat("study.mat", simplify_cells=True)["trials"]["seconds"] == seconds


def test_csv_has_units_only_if_asked(cli, run):
    plain, with_units = (
        list(csv.reader(cli("export", "run.h5", *option).out.splitlines()))
        for option in ([], ["--units"])
    )
    assert plain[0] == ["time", *run.signals]
    assert {"time (s)", "acceleration (m/s^2)", "slip"} < set(with_units[0])
    assert plain[1:] == with_units[1:]


def test_csv_keeps_every_bit_and_every_character():
    numbers = np.random.default_rng(0).integers(2**64, size=5000, dtype=np.uint64).view(float)
    numbers = np.append(numbers[np.isfinite(numbers)], [-0.0, 5e-324, np.inf, -np.inf, np.nan])
    words = np.resize(["plain", "a,b", 'say "a"', "two\nlines", "a\rb", "", "µ"], len(numbers))
    block = {"x, y": numbers.astype(">f8")[::-1], "word": words, "count": -np.arange(len(words))}
    no_rows = {name: column[:0] for name, column in block.items()}
    write_csv(stream := io.StringIO(newline=""), [no_rows, block])
    heading, *rows = csv.reader(io.StringIO(stream.getvalue(), newline=""))
    floats, texts, counts = zip(*rows, strict=True)
    assert heading == list(block)
    assert np.array([float(cell) for cell in floats]).tobytes() == numbers[::-1].tobytes()
    assert (list(texts), list(map(int, counts))) == (words.tolist(), block["count"].tolist())


@pytest.mark.parametrize("name", ["a.xls", "a.parquet", "a"])
def test_an_unknown_extension_is_refused(cli, run, name):
    assert ".csv, .xlsx, .mat" in cli("export", "run.h5", "-o", name, status=2).err
    assert not Path(name).exists()
