"""Reading configs: units, layers, and errors that say what to do."""

import json
import math
import pickle

import jsonschema
import numpy as np
import pytest
from ruamel.yaml import YAML
from support import CASES, FULL_TIRE, REFERENCE, ROOT, SPRINT, case, write

import vehsim
from vehsim.config.text.units import to_si

VECTOR = [1.5, 900, -0.256, -2, 0, 0, 0, 100, 0, 0, 0, 0, 0, 0]
CURVE = {"speed": [0, 600], "value": [200, 100]}
LBF, MPH = 4.4482216152605, 0.44704


def sampled(distribution):
    return {"sweep.sample": {"count": 4, "parameters": {"initial.speed": distribution}}}


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("drive.torque", "610 Nm", 610),
        ("drive.torque", "0.61 kN·m", 610),
        ("drive.torque", "100 lb-ft", 135.5817948),
        ("drive.torque", "610N.m", 610),
        ("initial.speed", "36 km/h", 10),
        ("initial.speed", "60 mph", 26.8224),
        ("initial.wheel_speed", "6500 rpm", 6500 * math.pi / 30),
        ("drive.power_limit", "80 kW", 8e4),
        ("drive.power_limit", "100 PS", 73549.875),
        ("road.grade", "4 deg", math.tan(math.radians(4))),
        ("road.grade", "10 %", 0.1),
        ("vehicle.mass", "661 lb", 299.8245566),
        ("vehicle.wheel_inertia", "5 kg m²", 5),
        ("vehicle.wheel_inertia", "5 kg*m^2", 5),
        ("vehicle.drag_area", "1.2 m2", 1.2),
        ("environment.air_density", "1.2 kg/m3", 1.2),
        ("stop.time", "500 ms", 0.5),
        ("solver.rtol", "1e-6", 1e-6),
        ("drive.gear_ratio", "44/11", 4),
        ("road.friction", "7 / 10", 0.7),
        ("stop.time", "1/10 s", 0.1),
    ],
)
def test_units(key, text, value):
    assert case("reference", {key: text})[key] == pytest.approx(value, rel=1e-9)


@pytest.mark.parametrize(
    ("units", "si_unit", "factor"),
    [
        ("lbf|lb|LBS", "N", LBF),
        ("lbf/mph|lb/mph", "N s/m", LBF / MPH),
        ("lbf/mph^2|lbf/mph²|lbf/mph2", "N s^2/m^2", LBF / MPH**2),
        ("N/(km/h)^2|N/kph²", "N s^2/m^2", 3.6**2),
        ("kWh|KWH", "J", 3.6e6),
        ("Nm/rad|N·m/rad", "N m/rad", 1),
        ("Nm/deg|Nm/°", "N m/rad", 180 / math.pi),
        ("Nms/rad|Nm s/rad|N m/(rad/s)", "N m s/rad", 1),
        ("ms|MS|msec", "s", 1e-3),
        ("g|G", "m/s^2", 9.80665),
        ("g", "kg", 1e-3),
        ("ft-lbs|lb ft|lbft|ft·lbf", "N m", LBF * 0.3048),
        ("U/min|RPM", "rad/s", math.pi / 30),
        ("m s-1|m·s⁻¹|mps|Meters/second", "m/s", 1),
    ],
)
def test_spellings_of_units(units, si_unit, factor):
    for unit in units.split("|"):
        assert to_si(f"2 {unit}", si_unit) == pytest.approx(2 * factor, rel=1e-12), unit


def test_a_range_may_begin_at_a_bare_zero():
    grid = {"sweep.grid.initial.speed": {"from": 0, "to": "36 km/h", "count": 3}}
    assert case("reference", grid).design.columns(0, 3)["initial.speed"].tolist() == [0, 5, 10]


def test_a_table_cannot_be_changed():
    values = np.array([1.0, 2.0])
    table = case("reference", {"drive.torque": {"time": [0, 1], "value": values}})["drive.torque"]
    for array in (table.knots, table.values):
        with pytest.raises(ValueError, match="read-only"):
            array[:] *= 0.5
    values[:] = 0
    assert table.values.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"vehicle.mass": math.nan}, "vehicle.mass = nan: must be a finite"),
        ({"initial.speed": math.inf}, "initial.speed = inf"),
        ({"vehicle.mass": True}, "vehicle.mass = True: must be a number"),
        ({"vehicle.mass": -1}, "vehicle.mass = -1: must be above 0"),
        ({"vehicle.mass": None}, "vehicle.mass: is missing"),
        ({"vehicle.mass": "1 500 kg"}, "ambiguous"),
        ({"vehicle.wheelbase": "1,5 m"}, "ambiguous"),
        ({"drive.gear_ratio": "3*14"}, "is arithmetic"),
        ({"drive.gear_ratio": "44/11/2"}, "is arithmetic"),
        ({"drive.gear_ratio": "4/0"}, "divides by zero"),
        ({"vehicle.wheelbase": "1 1/2 m"}, "ambiguous"),
        ({"vehicle.wheelbase": "1 m 11"}, "not a known unit"),
        ({"sweep.grid.initial.speed": {"from": 10, "to": "50 km/h", "count": 3}}, "ambiguous"),
        (sampled({"uniform": [10, "50 km/h"]}), "ambiguous"),
        (sampled({"normal": ["50 km/h", 2]}), "ambiguous"),
        ({"vehicle.wheelbase": 1550}, "write `1550 mm`"),
        ({"vehicle.mass": "3 m"}, "cannot be converted to kg"),
        ({"vehicle.mass": "3 wibbles"}, "not a known unit"),
        ({"vehicle.mass": "3 kg**9**9**9"}, "not a known unit"),
        ({"initial.wheel_speed": "3000 1/min"}, "turns or radians"),
        ({"initial.wheel_speed": "50 Hz"}, "turns or radians"),
        ({"tire.slip_angle": "10 %"}, "cannot be converted to rad"),
        ({"road.grade": 5}, "write `5 %`"),
        ({"tire": {"model": "peak", "peak_slip": 10}}, "write `10 %`"),
        ({"vehicle.masss": 3}, "unknown key. Did you mean mass"),
        ({"solver.method": "Rodas"}, "Did you mean Rodas5P"),
        ({"tire.coefficients.PDX1": 900}, "`vector`"),
        (
            {
                "tire.vector": [
                    1.685,
                    1.21,
                    -0.037,
                    0.344,
                    0.095,
                    -0.02,
                    0,
                    21.51,
                    -0.163,
                    0.245,
                    0,
                    0,
                    0,
                    0,
                ]
            },
            "`coefficients`",
        ),
        ({"tire.vector": [1, 2]}, "not 14"),
        ({"tire.coefficients.PKX1": None}, "PKX1"),
        ({"tire.coefficients.PKX1": -10}, "slip stiffness"),
        ({"tire.coefficients.PCX1": 2.5}, "changes sign"),
        ({"tire.coefficients.LMUV": 1}, "LMUV: 0"),
        ({"tire.coefficients.PKY5": 1}, "version: 6.1"),
        ({"tire.pressure": "2 bar"}, "6.1"),
        ({"tire.surface": "wet"}, "belongs to `model: constant`"),
        ({"tire": {"model": "constant", "B": 10, "C": 2.5, "D": 1, "E": 0}}, "changes sign"),
        ({"tire": {"model": "constant", "B": 10}}, "needs C, D, E"),
        ({"tire": {"model": "brush", "friction": 1}}, "slip_stiffness"),
        ({"tire.slip_angle": 0.1}, "needs PCY1"),
        ({"drive.throttle": 1}, "needs torque_curve"),
        ({"drive.throttle": 1, "drive.torque_curve": CURVE}, "cannot go with drive.torque"),
        ({"drive.torque_curve": CURVE | {"speed": [0, 6500]}}, "speed_unit"),
        ({"drive.traction_control.band": 0.1}, "needs slip"),
        ({"drive.torque": {"time": [0, 2, 1], "value": [1, 2, 3]}}, "less than the one before"),
        ({"drive.torque": {"time": [0, 1], "value": [1]}}, "2 of `time` and 1 of `value`"),
        ({"drive.torque": {"amplitude": 1, "angular_frequency": 1e9}}, "crests"),
        ({"brakes.rear_torque": {"amplitude": 1, "angular_frequency": 1}}, "at least 0"),
        ({"vehicle.com_height": 1.2, "brakes.front_torque": 10}, "tall.*several"),
        ({"output": {"interval": 1, "steps": True}}, "only one"),
    ],
)
def test_bad_values_are_refused_with_a_remedy(overrides, message):
    with pytest.raises(vehsim.InputError, match=message):
        case("reference", overrides)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("vehicle:\n  wheelbase: 2\n  mass: .nan", r"car.yaml:4: vehicle.mass = nan"),
        ("vehicle:\n  mass: &yes true", r"car.yaml:3: vehicle.mass = True"),
        ("vehicle:\n  mass: 1\n  mass: 2", r"car.yaml:4: .*duplicate key"),
        ("vehicle:\n  mass: 1\n  Mass: 2", r"car.yaml:4: vehicle.mass = 2: is given twice"),
        ("vehicle: {mass: 1,5}", "number with a comma"),
        ("vehicle:\n\tmass: 1", "car.yaml:3: .*tab"),
        ("vehicle: 5", "must be a mapping"),
        ("stop: " + "[" * 5000, "limit of 20 levels"),
        (
            "x: &0 [1]\n" + "".join(f"x{i}: &{i + 1} [{f'*{i}, ' * 9}]\n" for i in range(12)),
            "500,000 values",
        ),
        ("#" * 1_000_001, "limit of 1 MB"),
        ("drive:\n  torque:  # to do", "car.yaml:3: drive.torque: has no value"),
        ("road.grade:", "car.yaml:2: road.grade: has no value"),
        ("tire: {coefficients: {pdx2: }}", "tire.coefficients.PDX2: has no value"),
        ("sweep:\n  grid:\n    vehicle.mass:", "sweep.grid.vehicle.mass: has no value"),
        ("drive:\n#  torque: 500", "car.yaml:2: drive: is empty"),
        ("road:\n  grade: {time: [0], value: [5], unit: }", "road.grade.unit: has no value"),
    ],
    ids=range(16),
)
def test_bad_files_are_refused_with_their_line(text, message):
    with pytest.raises(vehsim.InputError, match=message):
        vehsim.load(write("car.yaml", f"base: {REFERENCE}\n{text}\n"))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: "# 20 °C\n".encode("latin-1") + text.encode(),
        lambda text: "# 20 °C – wet…\n".encode("cp1252") + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.upper().encode(),
        lambda text: text.replace(" ", "\xa0").encode(),
        lambda text: text.lower().replace("\n", "  \n\n").encode(),
    ],
)
def test_a_config_as_people_save_it(save):
    assert (
        vehsim.load(write("car.yaml", save(REFERENCE.read_text()))).values
        == vehsim.load(REFERENCE).values
    )


def test_a_written_null_and_a_harmless_empty_section_are_accepted():
    text = f"base: {REFERENCE}\ndrive: {{torque: null}}\ninitial: ~\nbrakes:\n#  rear_torque: 5\n"
    config = vehsim.load(write("car.yaml", text))
    assert config.values == vehsim.load(REFERENCE, {"drive.torque": 0, "initial.speed": 0}).values


def test_a_binary_file_is_not_taken_for_a_config():
    with pytest.raises(vehsim.InputError, match="is not text"):
        vehsim.load(write("car.yaml", bytes(range(20)) * 9))


def test_bases_nest_and_paths_follow_their_own_file():
    write("cars/logs/torque.csv", "t,q\n0,0\n1,400\n")
    write(
        "cars/a.yaml",
        f"base: {SPRINT}\n"
        "drive: {throttle: null, torque: {file: logs/torque.csv, time: t, value: q}}",
    )
    config = vehsim.load(
        write(
            "b.yaml",
            "base: cars/a.yaml\nvehicle: {mass: 010}\nstop.distance: null\nsolver: {rtol: 1e-6}",
        )
    )
    assert config["drive.torque"].values.tolist() == [0, 400]
    assert [
        config[key] for key in ("vehicle.mass", "stop.distance", "solver.rtol", "drive.gear_ratio")
    ] == [10, None, 1e-6, 4.2]


def test_a_loop_of_bases_is_refused():
    with pytest.raises(vehsim.InputError, match="loop"):
        vehsim.load(write("a.yaml", "base: a.yaml"))


def test_a_new_description_inherits_nothing_from_the_old():
    ramp = case("pulse", {"drive.torque": {"time": [0, 1], "value": [0, 5]}})["drive.torque"]
    assert not ramp.steps
    vehsim.load_tire({"coefficients": FULL_TIRE, "version": 6.1}).save("full.tir")
    on_file = case("reference", {"tire.file": "full.tir"})
    assert (on_file["tire.coefficients.PDX1"], on_file["tire.count"]) == (1.2, 1)
    scaled = vehsim.load(on_file, {"tire.coefficients.LMUX": 0.5})
    assert vehsim.load(scaled, {"tire.file": "full.tir"})["tire.coefficients.LMUX"] == 0.5
    assert case("reference", {"output.times": [1]}).output.interval is None


def test_tire_file_limits_apply_only_when_asked():
    tire = {"tire": {"model": "mf52", "version": "6.1", "coefficients": FULL_TIRE}}
    assert case("reference", tire)["slip.max"] is None
    asked = case("reference", tire | {"slip": dict.fromkeys(("vxlow", "min", "max"), "tir")})
    assert [asked[f"slip.{name}"] for name in ("vxlow", "min", "max")] == [1, -1, 1]


def test_the_vector_form_is_its_own_formula():
    p = [1.6, 1100, -20, -0.3, 0.05, -0.004, 0.1, 180, 6, 0.03, 0.1, -0.02, 8, -1]
    z, slip = np.array([[1.0], [3.5], [7]]), np.linspace(-60, 60, 41)
    x, d = slip + p[10] + p[11] * z, (p[1] + p[2] * z) * z
    b = z * (p[7] + p[8] * z) * np.exp(-p[9] * z) / (p[0] * d)
    e = (p[3] + p[4] * z + p[5] * z**2) * (1 - p[6] * np.sign(x))
    force = d * np.sin(p[0] * np.arctan(b * x - e * (b * x - np.arctan(b * x)))) + z * (
        p[12] + p[13] * z
    )
    np.testing.assert_allclose(
        vehsim.load_tire({"vector": p}).fx(1000 * z, slip / 100), force, rtol=1e-10
    )
    assert vehsim.simulate(case("reference", {"tire.vector": VECTOR}))[
        "end_speed"
    ] == pytest.approx(9.21143242)


def test_too_many_rows_are_refused():
    with pytest.raises(vehsim.InputError, match="10,000,000 rows"):
        vehsim.simulate(case("reference", {"output.interval": 1e-9}))


def test_an_endless_stop_time_beside_another_stop_costs_nothing():
    run = vehsim.simulate(case("sprint_75m", {"stop.time": 1e8}))
    assert (len(run.time), run.time[-1]) == (40, pytest.approx(3.8809843))


def test_schema_accepts_every_config_here_and_catches_mistakes(cli):
    validator = jsonschema.Draft7Validator(json.loads(cli("schema").out))
    validator.check_schema(validator.schema)
    for path in [*CASES.glob("*.yaml"), *ROOT.glob("configs/*.yaml")]:
        validator.validate(YAML(typ="safe").load(path))
    for wrong in ({"vehicle": {"mas": 1}}, {"vehicle": {"mass": -1}}, {"tire": {"model": "x"}}):
        assert not validator.is_valid(wrong)


def test_a_list_without_its_brackets_is_told_so():
    with pytest.raises(vehsim.InputError, match="Write a list in brackets"):
        vehsim.load(REFERENCE, {"report.distances": "10,20"})


def test_a_pickled_config_keeps_its_arrays_read_only():
    losses = {"speed": [0, 100], "torque": [0, 100], "value": [[0.9, 0.9], [0.9, 0.9]]}
    changes = {"battery.motor_efficiency": losses, "output.times": [1, 2]}
    config = pickle.loads(pickle.dumps(case("town_electric", changes)))
    arrays = config["driver.speed"].knots, config["battery.motor_efficiency"].values
    assert not any(array.flags.writeable for array in (*arrays, config.output.times))
