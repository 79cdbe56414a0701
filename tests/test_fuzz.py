"""Any input gives a result or an InputError."""

import re
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import CASES, FULL_TIRE, REFERENCE, ROOT, case, write

import vehsim
from vehsim.config.car.inputs import table_keys
from vehsim.config.car.keys import NUMERIC
from vehsim.config.text.units import to_si
from vehsim.declarations.keys import CHOICES

fuzz = settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])

SCRAPS = [
    *"\n\t ,;:=[]{}'\"$!#&*-.%?|>",
    "1e999",
    "-1",
    "0",
    "1e-320",
    "999999",
    "nan",
    "null",
    "<<: ",
    "!!set ",
    "é",
    "\0",
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(SCRAPS)), min_size=1, max_size=4
)
WORDS = st.sampled_from(
    [
        *table_keys(("time", "distance", "speed")),
        "amplitude",
        "angular_frequency",
        "dry",
        "tir",
        "from",
        "to",
        "count",
        "normal",
        "uniform",
        "parameters",
        "drive.torque",
    ]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | WORDS | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=8,
)
SECTIONS = [
    "tire",
    "output",
    "output.times",
    "report.speeds",
    "measured.speed",
    "drive.torque_curve",
    "sweep.grid",
    "sweep.sample",
    "sweep.table",
    "sweep.grid.drive.torque",
    "sweep.grid.tire.surface",
]
KEYS = [key for key in [*NUMERIC, *CHOICES] if "coefficients" not in key]
TIR = vehsim.load_tire({"version": 6.1, "coefficients": FULL_TIRE}).to_tir


def edited(text, edits):
    for share, length, scrap in edits:
        at = int(share * len(text))
        text = text[:at] + scrap + text[at + length :]
    return text


@fuzz
@given(
    st.sampled_from([*sorted(CASES.glob("*.yaml")), *sorted(ROOT.glob("configs/*.yaml"))]), EDITS
)
def test_config_text(path, edits):
    with suppress(vehsim.InputError):
        assert vehsim.load(write("car.yaml", edited(path.read_text(), edits)))["vehicle.mass"] > 0


@fuzz
@given(st.sampled_from(KEYS) | st.sampled_from(SECTIONS), VALUES)
def test_config_values(key, value):
    with suppress(vehsim.InputError):
        assert vehsim.load(REFERENCE, {key: value})["stop.time"] > 0


@fuzz
@given(
    st.lists(
        st.sampled_from([*"mkgsNh/*^-129 .°%", "deg", "rpm", "degC", "dB", "nan", "_"]), max_size=6
    )
)
def test_units(parts):
    for key in ("initial.speed", "road.grade"):
        with suppress(vehsim.InputError):
            assert np.isfinite(case("reference", {key: "0.5 " + "".join(parts)})[key])


SPEEDS = {"": 1, "m/s": 1, "km/h": Fraction(5, 18), "mph": Fraction("0.44704")}
DIGITS = st.sampled_from(["1", "11", "14", "2", "44", "0.5", "1e1", "1.", "21"])
JOINTS = st.sampled_from([*"/*-+x^:, ·", "**", " / ", " 1/"])


@fuzz
@given(
    DIGITS,
    st.lists(st.tuples(JOINTS, DIGITS), max_size=2),
    st.sampled_from(list(SPEEDS)),
    st.data(),
)
def test_a_typed_value_is_exact_or_refused(first, more, unit, data):
    number = first + "".join(joint + digits for joint, digits in more)
    tail = (
        data.draw(st.just("") | st.tuples(st.sampled_from("/*-+ "), DIGITS).map("".join))
        if unit
        else ""
    )
    text = f"{number} {unit}{tail}"
    if tail or not re.fullmatch(r"[\d.e]+( ?/ ?[\d.e]+)?", number):
        with pytest.raises(vehsim.InputError):
            to_si(text, "m/s")
    else:
        above, _, below = number.partition("/")
        exact = Fraction(above) / Fraction(below or 1) * SPEEDS[unit]
        assert to_si(text, "m/s") == pytest.approx(float(exact), rel=1e-14)


@fuzz
@given(EDITS)
def test_tables(edits):
    write("log.csv", edited("drive.torque,vehicle.mass\n0,1.5\n1,2\n2,30\n", edits))
    log = {"file": "log.csv", "time": "drive.torque", "value": "vehicle.mass"}
    with suppress(vehsim.InputError):
        assert np.isfinite(case("reference", {"drive.torque": log})["drive.torque"].values).all()
    with suppress(vehsim.InputError):
        assert case("reference", {"sweep.table": "log.csv"}).design.size > 0


def assert_finite_or_refused_by_line(text):
    try:
        tire = vehsim.load_tire(write("t.tir", text))
    except vehsim.InputError as error:
        assert any(clue in str(error) for clue in ("t.tir:", "is not text")), error  # noqa: PT017
        return
    points = np.meshgrid([0, 1, 3000, 2e4], [-1, 0, 0.1, 50], [-1, 0, 0.1], [0, 0.1])
    forces = tire.forces(*points) if tire.has("fy") else [tire.fx(*points[:2])]
    for name, force in zip(("fx", "fy", "mz"), forces, strict=False):
        assert np.isfinite(force).all() or not tire.has(name)


@fuzz
@given(EDITS)
def test_tir_text(edits):
    assert_finite_or_refused_by_line(edited(TIR(), edits))


@fuzz
@given(
    st.dictionaries(
        st.sampled_from([*FULL_TIRE, "LMUX", "LMUY", "LKY", "LFZO", "PKY4", "LMUV"]),
        st.sampled_from([0, -1, 1, 1e-300, 1e-9, 9e5, -9e5]),
        max_size=5,
    )
)
def test_tir_values(changes):
    lines = [f"{name} = {value}" for name, value in (FULL_TIRE | changes).items()]
    assert_finite_or_refused_by_line("\n".join(["[MODEL]", "FITTYP = 61", *lines]))


@pytest.mark.parametrize("kind", ["run", "sweep", "stiffness"])
def test_cut_off_result_files(kind):
    whole = (ROOT / "tests" / "format_1" / f"{kind}.h5").read_bytes()
    for length in np.linspace(0, len(whole) - 1, 40).astype(int):
        with pytest.raises(vehsim.InputError, match=r"cut off|not an HDF5"):
            vehsim.read(write("cut.h5", whole[:length]))


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({}, "did not write"),
        ({"format_version": 99, "kind": "run", "config": ""}, "Upgrade"),
        ({"format_version": "x", "kind": "run", "config": ""}, "damaged"),
        ({"format_version": 1, "kind": "run", "config": 5}, "damaged"),
        ({"format_version": 1, "kind": "pie", "config": ""}, "damaged"),
    ],
)
def test_foreign_hdf5_files(attributes, message):
    with h5py.File("other.h5", "w") as file:
        file.attrs.update(attributes)
    with pytest.raises(vehsim.InputError, match=message):
        vehsim.read(Path("other.h5"))
