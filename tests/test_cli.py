"""The commands, and the files that they write."""

import csv
import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import xarray
from PIL import Image
from support import CASES, COMMAND, FULL_TIRE, REFERENCE, ROOT, SPRINT, write

import vehsim

EXAMPLES = sorted(path.stem for path in ROOT.glob("configs/*.yaml"))


def test_help_imports_neither_numba_nor_scipy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "sweep" in done.stdout
    assert not {"numba", "scipy", "numpy"} & set(done.stderr.split())


def compiles_with(cache):
    command = [*COMMAND, "tire", "eval", REFERENCE, "--kappa", "0.1"]
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return done.stderr.count("Compiling")


def test_first_use_says_that_it_compiles_and_needs_no_writable_cache():
    write("file", "")
    assert [compiles_with(cache) for cache in ("cache", "cache", "file/cache")] == [1, 0, 1]


def test_a_cache_that_a_crash_cut_short_is_written_again():
    compiles_with("cache")
    for pattern, length in (("*.nbc", 100), ("*.nbi", 0)):
        for file in Path("cache").rglob(pattern):
            os.truncate(file, length)
        assert [compiles_with("cache") for _ in range(2)] == [1, 0]


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_is_listed_and_runs(cli, name):
    assert name in cli("example").out
    text = cli("example", name).out
    assert "invented" in text
    assert json.loads(cli("run", write("car.yaml", text), "--json").out)["status"] in (
        "time",
        "distance",
        "speed",
    )
    assert "valid" in cli("check", "car.yaml").out


def test_xarray_reads_a_run_with_units(cli):
    cli("run", SPRINT, "-o", "run.h5")
    with xarray.open_dataset("run.h5", engine="h5netcdf") as data:
        assert (data.speed.dims, data.speed.units, data.time.units) == (("time",), "m/s", "s")
        assert (data.status, data.format_version, data.method) == ("distance", 1, "Radau")
        assert all(variable.units and variable.long_name for variable in data.values())
        xarray.testing.assert_equal(data, vehsim.read("run.h5").to_xarray())


def test_a_file_repeats_its_run_with_its_inputs_gone(cli):
    times = np.linspace(0, 2, 201)
    np.savetxt(
        "log.csv",
        np.column_stack([times, 500 + 50 * np.sin(9 * times)]),
        delimiter=",",
        header="t,q",
    )
    vehsim.load_tire({"version": 6.1, "coefficients": FULL_TIRE}).save("t.tir")
    inputs = [
        "tire.file=t.tir",
        "drive.torque={file: log.csv, time: t, value: q}",
        "measured.speed={file: log.csv, time: t, value: t}",
    ]
    cli("run", REFERENCE, *inputs, "solver.method=rodas5p", "-o", "first.h5")
    Path("log.csv").unlink(), Path("t.tir").unlink()
    cli("run", "first.h5", "-o", "second.h5")
    xarray.testing.assert_identical(
        vehsim.read("first.h5").to_xarray(), vehsim.read("second.h5").to_xarray()
    )
    with xarray.open_dataset("second.h5", engine="h5netcdf") as data:
        assert "tables/drive.torque" in data.config


def test_exit_statuses(cli):
    cli("run", CASES / "wheelie.yaml", "-o", "lift.h5", status=3)
    assert vehsim.read("lift.h5").status == "front_lift"
    failed = cli("run", SPRINT, "solver.max_steps=5", "--json", status=1)
    assert "max_steps" in failed.err
    assert json.loads(failed.out)["metrics"]["time_to_75m"] is None


@pytest.mark.parametrize(
    "arguments",
    [
        ["vehicle.mass=-1"],
        ["vehicle.mass"],
        ["vehicle.mass=[1"],
        ["--plot", "x.doc"],
        ["--plot", "no/x.png"],
        ["--case", "1"],
        ["output.interval=1e-12"],
    ],
)
def test_bad_input_leaves_the_output_untouched(cli, arguments):
    cli("run", REFERENCE, "-o", "run.h5")
    before = Path("run.h5").read_bytes()
    assert cli("run", REFERENCE, *arguments, "-o", "run.h5", status=2).err.startswith("error: ")
    assert Path("run.h5").read_bytes() == before
    assert [path.name for path in Path().iterdir()] == ["run.h5"]


def test_only_an_earlier_runs_files_are_replaced_unasked(cli):
    for _ in range(2):
        cli("run", REFERENCE, "-o", "run.h5", "--plot", "run.png")
    for option, name in (("-o", "thesis.h5"), ("--plot", "photo.png")):
        write(name, "precious")
        assert "--force" in cli("run", REFERENCE, option, name, status=2).err
        assert Path(name).read_text() == "precious"
        cli("run", REFERENCE, option, name, "--force")
        assert Path(name).stat().st_size > 1000


@pytest.mark.parametrize(
    ("name", "overrides", "remarks"),
    [
        ("reference", [], []),
        ("anti_lock_stop", [], []),
        ("wheelspin", [], ["spun"]),
        ("locked_stop", [], ["locked"]),
        ("into_reverse", [], ["reversed"]),
        ("reference", ["report.speeds=[100 km/h]"], ["never reached 100 km/h"]),
        ("reference", ["report.speeds=[60 mph]"], ["never reached 60 mph"]),
        ("reference", ["tire.coefficients.FZMAX=1500"], ["FZMAX is 1500"]),
    ],
)
def test_the_summary_says_what_happened(cli, name, overrides, remarks):
    said = json.loads(cli("run", CASES / f"{name}.yaml", *overrides, "--json", "-o", "run.h5").out)[
        "remarks"
    ]
    assert len(said) == len(remarks)
    assert all(remark in cli("show", "run.h5").out for remark in remarks)


def test_a_spin_onto_the_limiter_is_told_in_speeds_and_with_a_remedy(cli):
    car = write("car.yaml", cli("example", "formula_student_combustion").out)
    assert "limiter" not in cli("run", car).out
    said = cli("run", car, "road.friction=0.7").out
    tread, speed = re.search(r"tread ran at (\S+) km/h, and the car at (\S+) km/h", said).groups()
    # First gear's limiter: 12,500 rpm through 2.75 and 5, on a radius of 0.23 m.
    assert float(tread) == pytest.approx(12_500 / 2.75 / 5 * math.pi / 30 * 0.23 * 3.6, rel=0.02)
    assert float(speed) < 20
    assert "over 100 %" in said
    assert "drive.traction_control" in said


def test_a_period_in_bare_milliseconds_is_pointed_out(cli):
    car = write("car.yaml", cli("example", "traction_controller").out)
    assert "write `10 ms`" in cli("run", car, "controller.period=10").out


def test_a_sweep_is_summarised_in_everyday_units(cli):
    grid = "sweep.grid.initial.speed=[36 km/h]"
    said = cli("sweep", REFERENCE, grid, "-o", "out.h5").out
    assert re.search(r"initial.speed \(km/h\)\n.*\n0 .* 36\n", said)


def test_a_winner_is_given_in_its_typed_unit_and_as_overrides(cli):
    goal = "--vary", "initial.speed=10 mph:20 mph", "--maximize", "end_speed"
    said = cli("optimize", REFERENCE, *goal).out
    assert re.search(r"initial.speed \(mph\) +\S+ +(20|19.999\d*)\n", said)
    overrides = re.search("As overrides, in SI: (.*)", said)[1].split()
    end_speed = json.loads(cli("run", REFERENCE, *overrides, "--json").out)["metrics"]["end_speed"]
    shown = re.search(r"end_speed \(km/h\) +\S+ +(\S+)", said)[1]
    assert float(shown) == pytest.approx(3.6 * end_speed, rel=1e-6)


def test_the_summary_leads_with_what_was_asked_for(cli):
    assert cli("run", SPRINT).out.startswith("Time to 75 m   3.881 s\nSpeed at 75 m  121.")


def test_plot_animate_and_export(cli):
    cli("run", REFERENCE, "-o", "grip$.h5", "stop.time=0.4")
    cli("run", CASES / "wheelspin.yaml", "-o", "spin.h5")
    cli("plot", "grip$.h5", "spin.h5", "-o", "both.svg")
    assert all(
        word in Path("both.svg").read_text() for word in ("spin", "available grip", "Axle load")
    )
    cli("animate", "grip$.h5")
    with Image.open("grip$.gif") as gif:
        assert gif.n_frames == 11
    cli("export", "spin.h5", "-o", "spin.csv")
    assert (
        np.genfromtxt("spin.csv", delimiter=",", names=True)["slip"].tolist()
        == vehsim.read("spin.h5")["slip"].tolist()
    )


def test_tire_commands(cli):
    tire = vehsim.load_tire({"version": 6.1, "coefficients": FULL_TIRE})
    tire.save("t.tir")
    assert "Magic Formula 6.1" in cli("tire", "show", "t.tir").out
    rows = list(
        csv.DictReader(
            cli(
                "tire", "eval", "t.tir", "--fz", "3 kN", "--kappa", "-0.1:0.1:3", "--alpha", "2 deg"
            ).out.splitlines()
        )
    )
    assert float(rows[2]["mz"]) == pytest.approx(tire.forces(3000, 0.1, np.radians(2))[2])
    cli("tire", "export", "t.tir", "coefficients.LMUX=0.5", "-o", "wet.tir")
    peaks = [
        json.loads(cli("tire", "show", name, "--json").out)["loads"][2]["peak_friction"]
        for name in ("t.tir", "wet.tir")
    ]
    assert peaks[1] == pytest.approx(peaks[0] / 2)
    cli("tire", "plot", "t.tir", "wet.tir", REFERENCE, "-o", "tires.svg")
    assert "Friction ellipse" in Path("tires.svg").read_text()


@pytest.mark.parametrize("kind", ["run", "sweep", "stiffness"])
def test_format_1_files_open_whole(cli, kind):
    path = ROOT / "tests" / "format_1" / f"{kind}.h5"
    vehsim.read(path).save("copy.h5")
    with (
        xarray.open_dataset(path, engine="h5netcdf") as old,
        xarray.open_dataset("copy.h5", engine="h5netcdf") as new,
    ):
        xarray.testing.assert_equal(new[list(old)], old)
    assert cli("show", path).out
    cli("plot", path, "-o", "figure.png")
    assert len(cli("export", path).out.splitlines()) > 3
    cli("run", path, *["--case", 1] * (kind == "sweep"))
