"""Fitting a whole tire to a rig's raw files."""

import json
import runpy
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from rigs import WARM_UP, Rig, forces_of, random_coefficients, save_run, worst_errors
from scipy.signal import find_peaks
from support import write

import vehsim
import vehsim.plots
from vehsim import fit_tire, load_tire
from vehsim.tires.rig.set_points import prominent_peaks

FAULTS = Path(__file__).parent / "faults"
TRUTH = random_coefficients(0)
fit_sae = partial(fit_tire, axes="sae")


def small_rig(**settings):
    return Rig(TRUTH, **{"pressures": (83,), "cambers": (0,), "warm_up": ()} | settings)


def only(columns, *names):
    return {name: columns[name] for name in ("FZ", "SL", "SA", "P", "IA", *names)}


def peak_error(fit, fz):
    slips = np.linspace(0, 0.2, 41)
    return abs(fit.tire.fx(fz, slips).max() / forces_of(TRUTH, fz, slips, 0, 0, 83e3)[0].max() - 1)


def says(fit, words):
    return any(words in note for note in fit.notes)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """The maker's own variables, with the folder of its two files and their fit."""
    folder = tmp_path_factory.mktemp("rig")
    with chdir(folder):
        maker = runpy.run_path(FAULTS / "make_rig_data.py")
    return maker | {"folder": folder, "fit": fit_sae([folder / "drive.dat", folder / "corner.dat"])}


def makers_forces(magic, fz, kappa, alpha, gamma, pressure):
    dfz, dp = fz / 900 - 1, pressure / 83e3 - 1
    peak_fx = fz * (2.5 - 0.3 * dfz) * (1 - 0.35 * dp) * (1 - 12 * gamma**2)
    fx = magic(kappa, fz * 50 * np.exp(-0.2 * dfz) * (1 - 0.5 * dp), 1.55, peak_fx, 0.3)
    stiffness = 38 * 900 * np.sin(2 * np.arctan(fz / 1500)) * (1 - 0.3 * dp)
    fy = -magic(alpha, stiffness, 1.45, fz * (2.45 - 0.3 * dfz) * (1 - 0.3 * dp), 0.2)
    fx, fy = fx * np.cos(np.arctan(12 * alpha)), fy * np.cos(np.arctan(9 * kappa))
    mz = -0.03 * fy * np.cos(1.1 * np.arctan(9 * alpha)) * np.cos(alpha)
    return np.array(np.broadcast_arrays(fx, fy, mz))


def test_two_raw_files_give_the_true_tire(made):
    fit = made["fit"]
    errors = worst_errors(fit, partial(makers_forces, made["magic"]), made["conditions"])
    assert max(errors["peak_fx"], errors["peak_fy"]) < 0.02
    assert errors["combined"] < 0.04
    assert errors["mz"] < 0.15
    assert fit.version == "6.1"
    assert [(sweep.file, sweep.first_row // 50) for sweep in fit.left_out] == [
        (file, half) for file in ("drive.dat", "corner.dat") for half in range(0, 16, 2)
    ]
    assert [sweep.grip for sweep in fit.left_out] == pytest.approx([0.83] * 16, abs=0.03)


def test_the_exported_file_gives_the_fitted_forces(made):
    made["fit"].save("t.tir")
    points = np.meshgrid([300, 1000], [-0.1, 0, 0.05], [-0.1, 0, 0.2], [0, 0.05])
    np.testing.assert_array_equal(
        load_tire("t.tir").forces(*points), made["fit"].tire.forces(*points)
    )
    series = made["fit"].series["fy_combined"]
    row = {name: column[5000] for name, column in series.rows.items()}
    tire = load_tire("t.tir", {"pressure": row["pressure"]})
    fy = tire.forces(row["fz"], row["kappa"], row["alpha"], row["gamma"])[1]
    assert fy == pytest.approx(series.fitted[5000], rel=1e-9)


def test_a_drive_file_without_its_units_gives_the_truth(made):
    title, names, _, *rows = (made["folder"] / "drive.dat").read_text().splitlines()
    write("drive.dat", "\n".join([title, names.replace("FY", "other"), *rows]))
    fit = fit_sae("drive.dat", fixed={"FNOMIN": 900})
    truth = {"PDX1": 2.5, "PDX2": -0.3, "PDX3": 12, "PKX1": 50, "PPX1": -0.5, "PPX3": -0.35}
    assert {name: fit.coefficients[name] for name in truth} == pytest.approx(truth, rel=0.04)
    assert fit.coefficients["NOMPRES"] == 83e3
    assert says(fit, "SA in deg, IA in deg, P in kPa")


def test_the_figure_has_curves_by_load_and_pressure_and_nothing_over_them(made):
    figure = vehsim.plots.plot_fit(made["fit"])
    figure.draw_without_rendering()
    legends = [panel.get_legend() for panel in figure.axes]
    by_load, by_pressure = ([text.get_text() for text in each.texts] for each in legends[:2])
    assert by_load == ["220 N", "670 N", "900 N", "1,100 N"]
    assert by_pressure == ["55 kPa", "69 kPa", "83 kPa", "97 kPa"]
    boxes = [part.get_window_extent() for part in (*legends, *figure.axes)]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_another_tire_on_a_rig_that_wanders_and_lags():
    truth = random_coefficients(1)
    rig = Rig(truth)
    fit = fit_sae([save_run("drive.dat", rig.drive()), save_run("corner.dat", rig.corner())])
    errors = worst_errors(fit, partial(forces_of, truth), rig.conditions)
    assert max(errors.values()) < 0.02
    assert [sweep.grip for sweep in fit.left_out] == pytest.approx(WARM_UP * 2, abs=0.03)
    assert says(fit, "Fx trails the slip by 0.6")
    for name in ("PDX3", "PPX3", "PPY3", "RBX1"):
        assert abs(fit.coefficients[name] - truth[name]) < 4 * fit.uncertainty[name], name


@pytest.mark.parametrize("grips", [(1, 1, 0.85), (0.85, 1, 1), (1, 1.15, 1)])
def test_the_odd_one_among_repeats_is_left_out(grips):
    rig = small_rig()
    slip = 0.2 * np.sin(np.linspace(0, 2 * np.pi, 80))
    plan = [
        (at, slip, 0, grips[i] if at[0] == 670 else 1) for i in range(3) for at in rig.conditions
    ]
    (sweep,) = fit_sae(only(rig.run(plan), "FX")).left_out
    assert sweep.grip == pytest.approx(sum(grips) - 2, abs=0.03)
    assert sweep.held["fz"] == pytest.approx(670, rel=0.05)


def test_a_warm_up_with_no_repeat_is_judged_by_the_rest():
    rig = small_rig()
    slip = 0.2 * np.sin(np.linspace(0, 2 * np.pi, 80))
    plan = [((450, 83, 0), slip, 0, 0.8)] * 4 + [(at, slip, 0, 1) for at in rig.conditions]
    fit = fit_sae(only(rig.run(plan), "FX"))
    assert len(fit.left_out) == 4
    assert peak_error(fit, 450) < 0.02


def test_one_load_and_one_pressure_fit_what_they_can():
    fit = fit_sae(only(small_rig(loads=(890,)).drive([0] * 4), "FX"))
    assert peak_error(fit, 890) < 0.02
    assert fit.version == "5.2"
    assert says(fit, "one load")
    assert says(fit, "one pressure, 8")
    assert (fit.coefficients["PDX2"], fit.uncertainty["PDX2"]) == (0, np.inf)
    assert not fit.left_out


def test_two_pressures_fix_a_line_and_no_more():
    fit = fit_sae(only(small_rig(pressures=(83, 60)).drive([0]), "FX"))
    assert fit.version == "6.1"
    assert "PPX3" not in fit.undetermined
    assert {"PPX2", "PPX4"} <= set(fit.unfitted)


def test_a_slip_angle_that_is_never_0_is_extrapolated():
    fit = fit_sae(only(small_rig().drive([-1.5, -3, -6]), "FX", "FY", "MZ"))
    assert list(fit.series) == ["fx", "fy"]
    assert says(fit, "Mz is not fitted")
    assert says(fit, "never 0 in the data for Fx, so pure Fx is extrapolated")
    assert peak_error(fit, 890) < 0.04


def test_one_slip_angle_that_is_not_0_gives_the_curve_at_that_angle():
    fit = fit_sae(only(small_rig().drive([-3]), "FX", "FY"))
    assert says(fit, "that at slip angle 3°, not the pure one")
    assert says(fit, "Fy is not fitted")
    slips = np.linspace(-0.2, 0.2, 41)
    truth = forces_of(TRUTH, 890, slips, np.radians(3), 0, 83e3)[0]
    assert fit.tire.fx(890, slips) == pytest.approx(truth, abs=0.03 * truth.max())


def test_slip_on_the_loaded_radius_fits_as_well():
    rig = small_rig()
    runs = [rig.drive([0, -3]), rig.corner()]
    for run in runs:
        run["SR"] = (1 + run.pop("SL")) * (1 + 2e-5 * run["FZ"]) - 1
        del run["MZ"]
    fit = fit_sae(runs)
    assert peak_error(fit, 890) < 0.02
    assert len(fit.series["fy"].slip) > 0.8 * len(runs[1]["SR"])
    assert says(fit, "loaded radius")


def test_standing_rows_and_gaps_do_not_count():
    run = small_rig().drive([0])
    standing = {name: column[:100] for name, column in run.items()} | {"V": np.zeros(100)}
    standing["FX"] = np.zeros(100)
    both = {name: np.append(standing[name], run[name]) for name in run}
    both["FX"][150] = both["FZ"][160] = np.nan
    fit = fit_sae(only(both, "FX", "V"))
    assert 100 < fit.series["fx"].rows["row"].min() < 110
    assert not {151, 161} & set(fit.series["fx"].rows["row"])
    assert peak_error(fit, 890) < 0.02


@pytest.mark.parametrize(
    ("where", "pressures"),
    [
        (["P=69"], {69}),
        (["pressure = 10 psi"], {69}),
        (["P=65:90", "TSTC>=50"], {69, 83}),
        (["P!=83", "P<0.9 bar"], {69}),
    ],
)
def test_where_selects_rows(where, pressures):
    run = small_rig(pressures=(83, 69, 97), loads=(890,), noise=0.3).drive([0])
    del run["FY"]
    rows = fit_sae(save_run("rig.dat", run), where=where).series["fx"].rows
    assert {at for at in (69, 83, 97) if (abs(rows["pressure"] / 1e3 - at) < 4).any()} == pressures


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--where", "FZ>0"], "no row has FZ>0"),
        (["--where", "FZZ<0"], "FZZ"),
        (["--where", "FZ"], "must be like P=83"),
        (["--where", "FZ<-1 kPa"], "cannot be converted"),
        (["--column", "fx=LONG"], "LONG"),
        (["--column", "gamma=LEAN"], "LEAN"),
        (["--fix", "PKY9=1"], "not a coefficient"),
        ([FAULTS / "ttc_short_sweep.csv"], "ttc_units_row.dat has no column pressure"),
        (["--axes", "iso"], "axis convention"),
    ],
)
def test_bad_requests_name_their_cause(cli, arguments, message):
    command = ["tire", "fit", FAULTS / "ttc_units_row.dat", "--axes", "sae", *arguments]
    assert message in cli(*command, status=2).err


def test_a_pressure_that_may_be_in_psi_is_refused():
    run = only(small_rig().drive([0]), "FX")
    with pytest.raises(vehsim.InputError, match=r"P reaches 12.*--unit pressure="):
        fit_sae(run | {"P": run["P"] / 6.895})


@pytest.mark.parametrize("name", ["ttc_units_row.dat", "ttc.mat"])
def test_a_row_of_units_and_a_mat_file(cli, name):
    report = json.loads(cli("tire", "fit", FAULTS / name, "--axes", "sae", "--json").out)
    truth = {"PDX1": 1.5, "PCX1": 1.6, "PKX1": 33.6}
    assert {key: report["coefficients"][key] for key in truth} == pytest.approx(truth, rel=1e-3)


def test_a_short_sweep_says_that_it_has_no_peak_and_ends_on_a_bound(cli):
    out = cli("tire", "fit", FAULTS / "ttc_short_sweep.csv", "--axes", "sae").out
    assert "never reach a peak of Fx" in out
    assert "PCX1 ended on its bound" in out
    value, doubt = next(line for line in out.splitlines() if line.startswith("PDX1")).split()[1:3]
    assert len(doubt.lstrip("0.")) == 2
    assert len(value.partition(".")[2]) == len(doubt.partition(".")[2])


def test_a_cornering_file_and_a_drive_file_make_one_tire(cli):
    cornering = ["tire", "fit", "--axes", "sae", "-o", "t.tir", FAULTS / "ttc_cornering.csv"]
    assert "drive and brake sweeps" in cli(*cornering, status=2).err
    assert "never reach" not in cli(*cornering, FAULTS / "ttc_units_row.dat").out
    tire = load_tire("t.tir")
    assert tire.peak(1000)[1] == pytest.approx(1500, rel=1e-3)
    assert tire.fy(500, np.radians(8)) == pytest.approx(-699.99, rel=1e-3)


def test_braking_alone_gives_a_mirror_image_for_driving():
    fz, kappa = np.meshgrid([500, 1000], np.linspace(-0.4, 0, 41))
    noise = np.random.default_rng(0).normal(0, 15, fz.shape)
    fit = fit_tire(
        {"fz": fz, "kappa": kappa, "fx": forces_of(TRUTH, fz, kappa, 0, 0, 83e3)[0] + noise}
    )
    assert says(fit, "only negative slip")
    assert fit.coefficients["PEX4"] == 0


def test_a_computed_grid_gives_its_tire_back():
    tire = load_tire({"version": 6.1, "coefficients": TRUTH})
    points = np.meshgrid([400, 800, 1200], np.linspace(-0.3, 0.3, 15), np.linspace(-0.2, 0.2, 15))
    fx, fy, _ = tire.forces(*points)
    fit = fit_tire(dict(zip(("fz", "kappa", "alpha", "fx", "fy"), (*points, fx, fy), strict=True)))
    assert list(fit.series) == ["fx", "fx_combined", "fy", "fy_combined"]
    np.testing.assert_allclose(fit.tire.forces(*points)[:2], (fx, fy), atol=3)


def test_the_general_curve_at_one_load_of_a_rig_file(cli):
    command = ["tire", "fit", FAULTS / "ttc_units_row.dat", "--axes", "sae", "--curve", "fx"]
    assert "--where" in cli(*command, status=2).err
    report = json.loads(cli(*command, "--where", "FZ=-1000", "--plot", "f.png", "--json").out)
    assert report["coefficients"]["D"] == pytest.approx(1500, rel=1e-4)


def test_set_points_are_the_peaks_that_scipy_finds():
    random = np.random.default_rng(0)
    for _ in range(200):
        # Repeats make plateaus.
        heights = np.pad(np.repeat(random.random(40) ** 4, random.integers(1, 4, 40)), 1)
        expected = find_peaks(heights, distance=6, prominence=0.1)[0]
        np.testing.assert_array_equal(prominent_peaks(heights, 6, 0.1), expected)
