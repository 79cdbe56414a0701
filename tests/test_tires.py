"""The tire library against third-party tables and worked values."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import FULL_TIRE, SOLVERS, error, run_case, write

import vehsim
from vehsim import Curve, load_tire

BRUSH = {"model": "brush", "contact_length": 0.2}
POINTS = np.meshgrid([800, 3000, 5500], [-0.5, 0, 0.07], [-0.2, 0, 0.05], [0, 0.04])


@pytest.fixture
def full():
    return load_tire({"version": 6.1, "coefficients": FULL_TIRE})


def test_every_reference_table(tire_data):
    tables = sorted(tire_data.glob("reference/*.csv"))
    assert tables
    for path in tables:
        table, tire = (
            np.genfromtxt(path, delimiter=",", names=True),
            load_tire(tire_data / "files" / f"{path.stem}.tir"),
        )
        forces = tire.forces(table["fz"], table["kappa"], table["alpha"], table["gamma"])
        for force, name, limit in zip(forces, ("fx", "fy", "mz"), (1e-8, 1e-8, 1e-6), strict=True):
            if (known := ~np.isnan(table[name])).any():
                assert np.isfinite(force[known]).all()
                assert error(force, table[name]) < limit, (path.stem, name)
        pure = table[(table["alpha"] == 0) & (table["gamma"] == 0)]
        assert error(tire.fx(pure["fz"], pure["kappa"]), pure["fx"]) < 1e-8, path.stem


@pytest.mark.parametrize("method", SOLVERS)
def test_a_standing_start_runs_on_every_real_file(tire_data, method):
    paths = [
        path
        for path in sorted(tire_data.glob("files/*.tir"))
        if not path.name.startswith("refuse_")
    ]
    assert paths
    for path in paths:
        version = {"version": 6.1} if path.stem == "mf52_fsae_obfuscated" else {}
        run = run_case("standing_start", method, {"tire": {"file": path} | version})
        assert run.status == "time"
        assert run["end_speed"] > 5, path.stem


def test_real_files_export_to_the_same_forces(tire_data):
    for table in tire_data.glob("reference/*.csv"):
        tire = load_tire(tire_data / "files" / f"{table.stem}.tir")
        np.testing.assert_array_equal(
            load_tire(write("out.tir", tire.to_tir())).forces(*POINTS), tire.forces(*POINTS)
        )


@pytest.mark.parametrize(
    ("name", "cause"),
    [("refuse_other_syntax", "Magic Formula|SECTION"), ("mf52_fsae_obfuscated", "Give `version`")],
)
def test_real_files_that_are_refused(tire_data, name, cause):
    with pytest.raises(vehsim.InputError, match=cause):
        load_tire(tire_data / "files" / f"{name}.tir")


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: "$ 20 °C, PCX1 = 9 [x]\n".encode("latin-1") + text.encode(),
        lambda text: text.lower().replace("\n", " $ note\n\n\t").encode(),
    ],
)
def test_a_tir_file_as_people_save_it(full, save):
    assert load_tire(write("t.tir", save(full.to_tir()))).coefficients == full.coefficients


def test_a_file_in_other_units_is_its_si_twin(full):
    per_unit = {"FNOMIN": 1e3, "FZMIN": 1e3, "FZMAX": 1e3, "UNLOADED_RADIUS": 1e-3, "VXLOW": 1e-3}
    per_unit |= {"ALPMIN": np.pi / 180, "ALPMAX": np.pi / 180, "NOMPRES": 1e9, "INFLPRES": 1e9}
    lines = [f"{name} = {value / per_unit.get(name, 1)}" for name, value in FULL_TIRE.items()]
    head = "[UNITS]\nLENGTH = 'mm'\nFORCE = 'kN'\nANGLE = 'degrees'\n[MODEL]\nFITTYP = 61\n"
    twin = load_tire(write("mm.tir", head + "\n".join(lines)))
    assert twin.coefficients == pytest.approx(full.coefficients)
    np.testing.assert_allclose(twin.forces(*POINTS), full.forces(*POINTS), rtol=1e-12)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("= 61", "= 70", r"t.tir:\d+: FITTYP = 70"),
        ("= 61", "= 6", "Give `version`"),
        ("= 61", "= 61\nPROPERTY_FILE_FORMAT = 'FIALA'", "FIALA"),
        ("'meter'", "'cubit'", "unknown unit"),
        ("= 1.6\n", "= 1,6\n", "PCX1 = 1,6: .*decimal point"),
        ("= 1.6\n", "=\n", "lacks PCX1"),
        ("= 1.6\n", "= 1.6\nPCX1 = 1.7\n", "another value"),
        ("= 1.6\n", "1.6\n", "followed by `=`"),
        ("= 61", "= 61\nIP = 1\nIP_NOM = 2", "IP_NOM"),
    ],
)
def test_bad_tir_files(full, old, new, message):
    with pytest.raises(vehsim.InputError, match=message):
        load_tire(write("t.tir", full.to_tir().replace(old, new)))


@pytest.mark.parametrize(
    "description",
    [
        {"model": "peak"},
        {"surface": "wet"},
        {"version": 6.2, "coefficients": FULL_TIRE, "pressure": "1.7 bar"},
    ],
)
def test_export_then_load_changes_no_force(description):
    tire = load_tire(description)
    tire.save("t.tir")
    np.testing.assert_allclose(load_tire("t.tir").fx(*POINTS[:2]), tire.fx(*POINTS[:2]), rtol=1e-14)


def test_forces_broadcast_and_vanish_without_load(full):
    assert full.fx(np.ones((2, 1)), np.zeros(3)).shape == (2, 3)
    assert isinstance(full.fx(3000, 0.1), float)
    assert full.forces(np.empty(0), 0.1)[0].shape == (0,)
    assert not np.any(full.forces([0, -5], 0.1, 0.1))
    assert full.fx(np.broadcast_to(3000.0, 70), np.linspace(0, 1, 140)[::2])[69] == full.fx(
        3000, 138 / 139
    )


def test_missing_coefficients_are_never_filled_in():
    with pytest.raises(vehsim.InputError, match="no Fy"):
        load_tire({"model": "peak"}).forces(3000, 0, 0.1)
    no_moment = load_tire({"version": 6.1, "coefficients": FULL_TIRE | {"QCZ1": None}})
    with pytest.raises(vehsim.InputError, match="QCZ1"):
        no_moment.mz(3000, 0.1)


@pytest.mark.parametrize(
    ("surface", "slip", "sliding"),
    [
        ("dry", 0.180194, 0.914522),
        ("wet", 0.088164, 0.637175),
        ("snow", 0.311482, 0.285508),
        ("ice", 0.389352, 0.096151),
    ],
)
def test_surfaces(surface, slip, sliding):
    tire = load_tire({"surface": surface})
    assert (tire.peak(1000)[0], tire.fx(1000, 1) / 1000) == pytest.approx((slip, sliding), abs=1e-6)


def test_peak_tire_peaks_where_asked():
    assert load_tire({"model": "peak"}).peak(3000) == pytest.approx((0.1, 3500))


def test_general_curve_and_its_features():
    curve = Curve.from_features(58, 3.36, 27, shape=2.18)
    assert pytest.approx((0.213540, -1.687752), abs=1e-6) == (curve.B, curve.E)
    assert pytest.approx(2.18) == Curve.from_features(58, 3.36, 27, asymptote=curve(1e12)).C
    assert Curve(0.2, 2.18, 59, -2.5)([1, 3.36, 8]) == pytest.approx(
        [25.3413, 58.9988, 23.1836], abs=1e-4
    )


def test_normalised_slip():
    kappa, alpha = [0, 0.09, 0, 0.03, 0.09, 0.06, 0.3], [0, 0, 4, 2, 4, 10, 6]
    fx, fy = vehsim.combine_slips(
        Curve(25, 1.15, 3200, -0.4), Curve(0.27, 1.27, 2900, -1.6), kappa, alpha, 0.09, 4
    )
    assert fx == pytest.approx(
        [0, 3151.7760, 0, 1610.6220, 2259.9533, 821.5458, 2893.2456], abs=1e-4
    )
    assert fy == pytest.approx(
        [0, 0, 2746.6728, 1781.2572, 2044.0451, 2753.0434, 1147.2538], abs=1e-4
    )


def test_a_tire_without_combined_coefficients_uses_normalised_slip():
    pure = {
        name: FULL_TIRE[name]
        for name in (
            "FNOMIN",
            "PCX1",
            "PDX1",
            "PEX1",
            "PKX1",
            "PCY1",
            "PDY1",
            "PEY1",
            "PKY1",
            "PKY2",
        )
    }
    tire, (_, kappa, alpha, _) = load_tire({"coefficients": pure}), POINTS
    combined = vehsim.combine_slips(
        lambda k: tire.fx(4000, k), lambda a: tire.fy(4000, a), kappa, alpha
    )
    np.testing.assert_allclose(tire.forces(4000, kappa, alpha)[:2], combined, rtol=1e-6, atol=1e-9)


def test_brush_forces_and_adhering_length():
    tire = load_tire(
        BRUSH | {"friction": 0.85, "tread_stiffness": 3.5e6, "lateral_tread_stiffness": 2.5e6}
    )
    fx, fy, _ = tire.forces(4000, [0, -0.01, -0.1, -0.3, -1], np.radians([0, 1, 2, 6, 10]))
    assert fx == pytest.approx([0, -707.0707, -2949.1160, -3207.6357, -3373.3498], abs=1e-4)
    assert -fy == pytest.approx([0, 881.5689, 735.6100, 802.7050, 424.8661], abs=1e-4)
    assert tire.adhering_length(4000, [0, -0.1, -1]) == pytest.approx(
        [0.2, 0.2 * 3400 * 0.9 / 14000, 0]
    )


def test_effective_cornering_stiffness():
    tire = load_tire(
        BRUSH | {"friction": 0.8, "tread_stiffness": 4e6, "lateral_tread_stiffness": 2.275e6}
    )
    assert tire.cornering_stiffness(3000, [0, -0.15, -1], np.radians(3)) == pytest.approx(
        [34303.2, 8561.25, 1365.64], rel=4e-6
    )
    assert tire.cornering_stiffness(3000) == pytest.approx(45500)


def test_the_car_feels_the_librarys_combined_force(full):
    run = run_case(
        "standing_start",
        "Rodas5P",
        {
            "tire": {
                "model": "mf52",
                "version": 6.1,
                "coefficients": full.coefficients | {"PHX2": 0, "PEX3": 0},
                "slip_angle": 0.05,
            }
        },
    )
    library = 2 * full.forces(run["rear_load"] / 2, run["slip"], 0.05)[0]
    np.testing.assert_allclose(run["tire_force"][1:], library[1:], rtol=1e-12)


def keys_and_values(text):
    lines = (line.partition("$")[0].partition("=") for line in text.splitlines())
    return {(key.strip().upper(), value.strip()) for key, _, value in lines if value.strip()}


def test_real_files_export_all_that_they_held(tire_data):
    for table in tire_data.glob("reference/*.csv"):
        path = tire_data / "files" / f"{table.stem}.tir"
        exported = load_tire(path).to_tir()
        assert keys_and_values(path.read_text()) <= keys_and_values(exported), path.stem


IN_MILLIMETRES = """\
[UNITS]
LENGTH = 'mm'
FORCE = 'kN'
MASS = 'kg'
[MODEL]
FITTYP = 6  $ version
TYRESIDE = 'RIGHT'
[SHAPE]
{radial width}
1.0 0.4
[VERTICAL]
FNOMIN = 3  $ nominal load
VERTICAL_STIFFNESS = 0.2
[LONGITUDINAL_COEFFICIENTS]
PCX1 = 1.6
PDX1 = 1.2
PKX1 = 20
PEX1 =
"""


def test_export_keeps_what_vehsim_does_not_use_and_writes_zeros(cli):
    write("t.tir", IN_MILLIMETRES)
    overrides = {"coefficients.FNOMIN": 4000, "coefficients.PEX1": 0.25, "coefficients.LMUX": 0.7}
    cli("tire", "export", "t.tir", *(f"{k}={v}" for k, v in overrides.items()), "-o", "out.tir")
    text = Path("out.tir").read_text()
    changed = {"FNOMIN = 3  $ nominal load", "PEX1 ="}
    assert set(IN_MILLIMETRES.splitlines()) - set(text.splitlines()) == changed
    assert {("FNOMIN", "4.0"), ("PEX3", "0.0"), ("LKX", "1.0")} <= keys_and_values(text)
    assert load_tire("out.tir").coefficients == load_tire("t.tir", overrides).coefficients
    assert not load_tire("out.tir").has("fy")


@pytest.mark.parametrize("version", ["5.2", "6.1"])
def test_an_ambiguous_file_exports_as_the_version_chosen(full, version):
    tire = load_tire(write("t.tir", full.to_tir().replace("= 61", "= 6")), {"version": version})
    again = load_tire(write("out.tir", tire.to_tir()))
    assert again.version == version
    np.testing.assert_array_equal(again.forces(*POINTS), tire.forces(*POINTS))


@pytest.mark.parametrize(
    ("line", "name", "factor"),
    [
        *((f"FORCE = '{unit}'", "FNOMIN", 1e3) for unit in ("kN", "KNEWTON", "kilo-newtons")),
        *((f"FORCE = '{unit}'", "FNOMIN", 4.4482216152605) for unit in ("lbf", "pound_force")),
        ("FORCE = 'kg_force'", "FNOMIN", 9.80665),
        *((f"LENGTH = '{unit}'", "UNLOADED_RADIUS", 0.0254) for unit in ("in", "Inches")),
        ("LENGTH = 'millimetre'", "UNLOADED_RADIUS", 1e-3),
        ("TIME = 'ms'", "VXLOW", 1e3),
        ("ANGLE = 'Degree'", "ALPMAX", np.pi / 180),
        *((f"PRESSURE = '{unit}'", "NOMPRES", 1e3) for unit in ("kPa", "kpascal")),
        ("PRESSURE = 'PSI'", "NOMPRES", 6894.757293168),
        ("PRESSURE = 'MPa'", "NOMPRES", 1e6),
    ],
)
def test_units_as_tir_files_spell_them(line, name, factor):
    given = dict.fromkeys(["FNOMIN", "PCX1", "PDX1", "PKX1", name], 1)
    text = f"[UNITS]\n{line}\n[MODEL]\nFITTYP = 61\n" + "".join(f"{key} = 1\n" for key in given)
    assert load_tire(write("t.tir", text)).coefficients[name] == pytest.approx(factor, rel=1e-12)


def test_a_file_in_si_loads_without_pint(full):
    full.save("t.tir")
    code = (
        "import pathlib, sys; from vehsim.config.tire.tir import read_tir;"
        "read_tir(pathlib.Path('t.tir'), None, {}); sys.exit('pint' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
