"""Sweep designs, and what is done with their results."""

import csv
import json
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from scipy.stats import qmc
from support import FULL_TIRE, REFERENCE, SPRINT, assert_same_bits, case, write
from sweeping import SWEEP, shards, write_sweep

import vehsim

GRID = {
    "drive.torque": {"from": "0.2 kNm", "to": "900 Nm", "count": 8},
    "vehicle.mass": [250, "0.3 t"],
}
PARAMETERS = {"road.friction": {"normal": [1, 0.05]}, "vehicle.com_height": {"uniform": [0.2, 0.3]}}


def design(sweep):
    return case("reference", {"sweep": sweep}).design


def test_a_grid_varies_its_last_key_fastest():
    columns = design(
        {"grid": GRID | {"road.friction": {"from": 0.01, "to": 1, "count": 3, "spacing": "log"}}}
    ).columns(0, 48)
    assert columns["road.friction"][:4] == pytest.approx([0.01, 0.1, 1, 0.01])
    assert columns["vehicle.mass"][:7:3].tolist() == [250, 300, 250]
    assert columns["drive.torque"][::6].tolist() == np.linspace(200, 900, 8).tolist()


@pytest.mark.parametrize("method", ["sobol", "random"])
def test_any_run_of_cases_follows_from_the_config_alone(method):
    cases = design(
        {
            "grid": {"vehicle.mass": [250, 300]},
            "sample": {"method": method, "count": 10_000, "parameters": PARAMETERS},
        }
    )
    whole = cases.columns(0, 20_000)
    for start, stop in ((0, 1), (4090, 4100), (9990, 10_020), (19_999, 20_000)):
        for key, column in cases.columns(start, stop).items():
            assert column.tolist() == whole[key][start:stop].tolist()
    friction = whole["road.friction"]
    assert (friction.mean(), friction.std()) == pytest.approx((1, 0.05), abs=2e-3)
    assert abs(friction - 1).max() <= 0.2


@pytest.mark.parametrize(
    ("sweep", "message"),
    [
        ({"grid": {"vehicle.mass": {"from": -1, "to": 5, "count": 3}}}, "above 0"),
        ({"grid": {"tire.count": {"from": 1, "to": 2, "count": 3}}}, "whole"),
        ({"grid": {"output.interval": [1]}}, "cannot be swept"),
        ({"grid": {"tire.coefficients.PCX1": {"from": 1, "to": 3, "count": 9}}}, "changes sign"),
        ({"grid": {"tire.file": ["none.tir"]}}, "cannot read"),
        (
            {"grid": {key: {"from": 1, "to": 2, "count": 1e5} for key in GRID}},
            "limit of 1,000,000,000",
        ),
        (
            {
                "grid": {"vehicle.mass": {"from": 1, "to": 2, "count": 1e8}},
                "signals": ["speed", "slip", "grip", "position"],
            },
            "TB, and .* free",
        ),
        (
            {"sample": {"count": 9, "parameters": {"vehicle.mass": {"normal": [300, 100]}}}},
            "Add `min`",
        ),
        (
            {"grid": {"road.friction": [1]}, "sample": {"count": 9, "parameters": PARAMETERS}},
            "swept twice",
        ),
        (None, "no `sweep`"),
    ],
)
def test_impossible_sweeps_are_refused_before_any_work(sweep, message):
    with pytest.raises(vehsim.InputError, match=message):
        vehsim.sweep(case("reference", {"sweep": sweep, "output.interval": 1e-4}), "out.h5")
    assert not list(Path().iterdir())


def test_a_sweeps_file_and_its_uses(cli):
    config = write(
        "car.yaml",
        json.dumps(
            {
                "base": str(REFERENCE),
                "sweep": {"grid": GRID, "signals": ["slip"], "metrics": ["peak_slip"]},
            }
        ),
    )
    summary = json.loads(cli("sweep", config, "-o", "out.h5", "--json").out)
    assert (summary["outcomes"], summary["checked_cases"]) == ({"time": 16}, 5)
    assert 0 < summary["largest_difference"] < 1e-5
    assert sorted(path.name for path in Path().iterdir()) == ["car.yaml", "out.h5"]

    batch = vehsim.read("out.h5")
    assert_same_bits(batch, vehsim.simulate_many(config))
    assert summary["best"][0]["case"] == batch["end_speed"].argmax()
    with xarray.open_dataset("out.h5", engine="h5netcdf") as data:
        assert (data.slip.dims, data["drive.torque"].units, data.status.dtype) == (
            ("case", "time"),
            "N m",
            np.int8,
        )
        assert data.status.flag_meanings.split()[int(data.status[0])] == "time"
    grid = batch.to_xarray()
    assert grid.slip.dims == (*GRID, "time")
    assert grid.end_speed.sel({"drive.torque": 400, "vehicle.mass": 300}) == batch["end_speed"][5]
    assert (
        json.loads(cli("run", "out.h5", "--case", 5, "--json").out)["metrics"]["peak_slip"]
        == batch["peak_slip"][5]
    )
    assert len(cli("export", "out.h5", "--signals").out.splitlines()) == 1 + 16 * 101


def test_tire_files_are_swept_kept_and_exported_as_text(cli):
    for name, friction in (("=1+1.tir", 0.5), ("b é.tir", 1)):
        write(
            f"in/{name}",
            vehsim.load_tire(
                {"version": 6.1, "coefficients": FULL_TIRE | {"LMUX": friction}}
            ).to_tir(),
        )
    write(
        "in/car.yaml",
        f"base: {REFERENCE}\n"
        "sweep: {grid: {tire.file: [=1+1.tir, b é.tir], drive.torque: [300, 600]}}",
    )
    cli("sweep", "in/car.yaml", "-o", "out.h5")
    Path("in").rename("gone")
    with h5py.File("out.h5") as file:
        assert file["tire.file"].asstr()[1:3].tolist() == ["=1+1.tir", "b é.tir"]
    rows = list(csv.DictReader(cli("export", "out.h5").out.splitlines()))
    assert [row["tire.file"] for row in rows] == ["'=1+1.tir"] * 2 + ["b é.tir"] * 2
    assert float(rows[1]["end_speed"]) < float(rows[3]["end_speed"])
    assert json.loads(cli("run", "out.h5", "--case", 1, "--json").out)["metrics"][
        "end_speed"
    ] == float(rows[1]["end_speed"])


def test_a_table_of_cases_takes_units_and_surfaces():
    write("cases.csv", "tire.surface,vehicle.mass\n" + "ice,1.2 t\ndry,1500\n" * 20)
    batch = vehsim.sweep(case("ice_patch", {"sweep.table": "cases.csv"}), "out.h5")
    assert batch.to_pandas().loc[38, ["tire.surface", "vehicle.mass", "status"]].tolist() == [
        "ice",
        1200,
        "time",
    ]


def test_lifts_are_outcomes_and_failures_set_the_exit_status(cli):
    heights = "sweep.grid.vehicle.com_height=[0.28, 0.9]"
    assert "distance 1, front_lift 1" in cli("sweep", SPRINT, heights, "-o", "a.h5").out
    assert (
        "failed 1"
        in cli("sweep", SPRINT, "sweep.grid.solver.max_steps=[5, 5000]", "-o", "b.h5", status=1).out
    )


@pytest.mark.parametrize(
    ("sweep", "metric", "drawn"),
    [
        ({"grid": GRID}, None, "Mass (kg)"),
        (
            {
                "grid": GRID
                | {"vehicle.mass": {"from": 200, "to": 400, "count": 9, "spacing": "log"}}
            },
            "steps",
            "<image",
        ),
        ({"sample": {"count": 50, "parameters": PARAMETERS}}, None, "Road friction (%)"),
        ({"grid": {"vehicle.com_height": [0.2, 3]}}, None, "lifted, failed"),
        ({"grid": GRID, "signals": ["speed"]}, "speed", "Of 16 cases"),
    ],
)
def test_plots_suit_the_design(cli, sweep, metric, drawn):
    vehsim.simulate_many(case("reference", {"sweep": sweep})).save("out.h5")
    cli("plot", "out.h5", "-o", "out.svg", *["--metric", metric] * bool(metric))
    assert drawn in Path("out.svg").read_text()


def test_sobol_samples_are_scipys():
    unit = {key: {"uniform": [0, 1]} for key in ("road.friction", "vehicle.drag_area")}
    cases = design({"sample": {"count": 2**16, "seed": 7, "parameters": unit}}).columns(0, 2**16)
    np.testing.assert_array_equal(list(cases.values()), qmc.Sobol(2, rng=7).random(2**16).T)


@pytest.mark.parametrize(("knots", "checked_on"), [(20, "Radau"), (1001, "Rodas5P")])
def test_the_second_opinion_measures_a_loose_sweeps_error(knots, checked_on):
    time = 2 * np.linspace(0, 1, knots) ** 8
    car = vehsim.load(REFERENCE, {"drive.torque": {"time": time, "value": 900 - 100 * time}})
    loose = vehsim.load(car, {"solver.rtol": 0.01, "sweep.grid": {"vehicle.mass": [300]}})
    batch, exact = vehsim.sweep(loose, "out.h5"), vehsim.simulate(car)
    error = max(
        abs(batch[f"end_{name}"][0] - exact[f"end_{name}"]) / abs(exact[name]).max()
        for name in ("position", "speed", "wheel_angle", "wheel_speed")
    )
    assert batch.attributes["checked_on"] == checked_on
    assert batch.attributes["largest_difference"] == pytest.approx(error, rel=0.1)


def test_a_small_sweeps_shards_fill_the_lanes(cli):
    write_sweep(48)
    cli(*SWEEP, "--shard", "0/1")
    assert len(shards()) == 3
