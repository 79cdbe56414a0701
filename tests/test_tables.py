"""CSV files as people save them, through each feature that reads one."""

import numpy as np
import pytest
from support import REFERENCE, case, write

import vehsim
from vehsim.config.text.files import as_text

SAVED_AS = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "decimal commas": lambda text: "".join(
        line.replace(",", ";").replace(".", "," if i else ".")
        for i, line in enumerate(text.splitlines(True))
    ),
    "tabs": lambda text: text.replace(",", "\t"),
    "aligned": lambda text: text.replace(",", "    "),
    "upper case": str.upper,
    "spaces": lambda text: text.replace(",", " , "),
    "quotes": lambda text: "".join(
        '"' + line.replace(",", '","') + '"\n' for line in text.splitlines()
    ),
    "empty rows": lambda text: text.replace("\n", "\n\n,,\n"),
    "title": lambda text: "Run 7, wet; 12.5 degrees\n\n" + text,
    "numpy header": lambda text: "# " + text,
    "trailing commas": lambda text: text.replace("\n", ",,\n"),
    "no last line end": str.rstrip,
}
LOG = {"file": "data.csv", "time": "t", "value": "torque"}


def read_log(**more):
    table = case("reference", {"drive.torque": LOG | more})["drive.torque"]
    return [table.knots.tolist(), table.values.tolist()]


def read_cases():
    design = vehsim.load(REFERENCE, {"sweep.table": "data.csv"}).design
    return {key: column.tolist() for key, column in design.table.items()}


SLIPS = np.linspace(-0.3, 0.3, 25)
RIG = "fz,kappa,fx\n" + "".join(
    f"3000,{k:.3f},{vehsim.Curve(10, 1.6, 3000, 0.3)(k):.2f}\n" for k in SLIPS
)
READERS = {
    "log": ("t,note,torque\n0,a,0.5\n0.5,b,1250.25\n1.5,c,-3e2\n", read_log),
    "cases": ("drive.torque,vehicle.mass\n100.5,300\n200,250.25\n", read_cases),
    "rig": (RIG, lambda: vehsim.fit_tire("data.csv").coefficients),
}


@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("kind", READERS)
def test_same_result_as_the_clean_file(kind, way):
    text, read = READERS[kind]
    write("data.csv", text)
    clean = read()
    write("data.csv", SAVED_AS[way](text))
    assert read() == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,torque\n812,1\n812.1,2\n", "`start: 812 s`"),
        ("t,torque\n5,1\n9,2\n", "`start`"),
        ("t,torque\n0,1\n2,1\n1,1\n", "data.csv:4: t = '1' is less than"),
        ("t,torque\n0,1\n0,5,2,5\n", "data.csv:3: 4 cells"),
        ("t;torque\n0;1.500\n0,5;2\n", "ambiguous"),
        ('t,torque\n0,"1,500"\n1,2\n', "ambiguous"),
        ("t;torque\n0;1.500\n1;900\n", "decimals or thousands"),
        ("t,torque\n#DIV/0!,1\n1,2\n", "data.csv:2: t = '#DIV/0!'"),
        ("t,torq\n0,1\n", "no column 'torque'. Did you mean torq"),
        ("t,torque,Torque\n0,1,2\n", "2 columns named .torque.. Give the number of one: 2, 3"),
        ("t,torque\n", "no rows"),
        ("", "no rows"),
    ],
)
def test_bad_logs_name_the_cause(text, message):
    write("data.csv", text)
    with pytest.raises(vehsim.InputError, match=message):
        read_log()


def test_log_units_and_start():
    write("data.csv", "t,torque\n812000,0.1\n812500,0.2\n")
    assert read_log(time_unit="ms", unit="kNm", start=812000) == [[0, 0.5], [100, 200]]
    assert read_log(time_unit="ms", start="812 s")[0] == [0, 0.5]


def test_a_repeated_time_is_a_jump():
    write("data.csv", "t,torque\n0,100\n1,100\n1,300\n2,300\n")
    steps = {"time": [0, 1], "value": [100, 300], "interpolation": "step"}
    logged, stepped = (
        vehsim.simulate(case("reference", {"drive.torque": form})) for form in (LOG, steps)
    )
    assert logged["end_speed"] == pytest.approx(stepped["end_speed"], rel=1e-12)
    assert logged["drive_torque"][logged.time == 1] == 300


@pytest.mark.parametrize(
    "text",
    [
        "notes,vehicle.mass,No.,tire notes\nlight,250,1,new\n,300,2,\n",
        "case;Vehicle.Mass (kg)\n1;250\n2;300,0\n",
        "vehicle.mass,comment\ng,\n250000,a\n300 kg,b\n",
        "vehicle.mass\n500/2\n0.3 t\n",
    ],
)
def test_sweep_tables_with_notes_and_units(text):
    write("data.csv", text)
    assert read_cases() == {"vehicle.mass": [250, 300]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("road.grade,vehicle.mas\n0,300\n", "data.csv:1: vehicle.mas: .*Did you mean vehicle.mass"),
        ("road.grade,Vehicle mass\n0,300\n", "Did you mean vehicle.mass"),
        ("road.grade,gear ratio\n0,3\n", "Did you mean drive.gear_ratio"),
        ("road.grade,vehicle_weight\n0,300\n", "is not a key"),
        ("road.grade,car.weight\n0,300\n", "is not a key"),
        ("vehicle.mas\n300\n", "Did you mean vehicle.mass"),
        ("notes,run\n0,300\n", "no column that is named for a key"),
        ("road.grade,vehicle.mass\n0,\n", "data.csv:2: vehicle.mass = '' is blank"),
        ("road.grade,vehicle.mass\n0,-\n", "data.csv:2: vehicle.mass = '-'"),
        ("road.grade,vehicle.mass\n0,NaN\n", "data.csv:2: vehicle.mass = 'NaN'"),
        ("road.grade,vehicle.mass (m)\n0,3\n", "cannot be converted to kg"),
        ("vehicle.mass,vehicle.mass\n1,2\n", "two columns"),
    ],
)
def test_bad_sweep_tables_name_the_cause(text, message):
    write("data.csv", text)
    with pytest.raises(vehsim.InputError, match=message):
        read_cases()


def test_a_table_of_surfaces_from_a_file():
    write("road.csv", "x (km),surface\n0,dry\n0.01,\n0.05,ice\n")
    road = {"file": "road.csv", "distance": "x", "value": "surface"}
    friction = case("ice_patch", {"tire.surface": road})["tire.D"]
    assert (friction.knots.tolist(), friction.values.tolist()) == ([0, 50], [1, 0.1])


@pytest.mark.parametrize(("start", "degrees"), [("−1,2\n", 0), (" ", 1_100_000)])
def test_valid_utf_8_is_never_taken_for_another_encoding(start, degrees):
    text = start + "°" * degrees
    assert as_text(text.encode(), "log.csv").read()[:4] == text[:4]
