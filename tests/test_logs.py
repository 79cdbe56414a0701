"""Logs in the layouts of real loggers. Each records 0 to 72 km/h in 4 s."""

import json
import re
from datetime import datetime, timedelta

import h5py
import numpy as np
import openpyxl
import pytest
import scipy.io
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import ROOT, write

import vehsim

FAULTS = ROOT / "tests" / "faults"
CAR = FAULTS / "car.yaml"
TIMES = np.arange(17) / 4
KMH = 18 * TIMES


def log_of(file, **keys):
    return vehsim.load(CAR, {"measured.speed": {"file": str(file), **keys}}).measured["speed"]


def assert_is_the_run(log, times=TIMES):
    during = log.knots >= 0
    np.testing.assert_allclose(log.knots[during], times, atol=1e-9)
    np.testing.assert_allclose(log.values[during], 5 * times, atol=1e-3)


@pytest.mark.parametrize(
    ("file", "keys"),
    [
        ("control.csv", "time: t, value: v, unit: km/h"),
        ("unit_in_name.csv", "time: Time (s), value: Speed (km/h)"),
        ("unit_in_name.csv", "time: time, value: 2"),
        ("savetxt.txt", "time: t, value: v"),
        ("spaced_units.txt", "time: t, value: speed"),
        ("vbox.vbo", "time: time, value: velocity"),
        ("motec_units_row.csv", "time: Time, value: Ground Speed"),
        ("motec_units_row.csv", "time: Time (s), value: Ground Speed (km/h)"),
        ("racechrono_v3.csv", "time: elapsed_time, value: 4"),
        ("racecapture_sparse.log", "time: Interval, value: Speed, start: 5000"),
        ("torque_app.csv", "time: Device Time, value: Speed (OBD), start: 0.25"),
        ("utf16.csv", "time: Time, value: Speed"),
        ("epa_cycle.txt", "time: 1, value: 2, unit: mph"),
        ("epa_cycle.txt", "time: Test Time, value: Target Speed"),
        ("no_header.txt", "time: 1, value: 3, unit: km/h"),
        ("haltech_channels.csv", "time: 1, value: 3, unit: km/h"),
    ],
)
def test_files_as_their_loggers_wrote_them(file, keys):
    text = f"base: {CAR}\nmeasured.speed: {{file: {FAULTS / file}, {keys}}}"
    config = vehsim.load(write("car.yaml", text))
    assert_is_the_run(config.measured["speed"], np.arange(5) if "epa" in file else TIMES)
    assert vehsim.simulate(config)["rmse_speed"] < 0.01


@pytest.mark.parametrize(
    ("file", "keys", "message"),
    [
        ("stray_quote.csv", {"time": "t", "value": "v"}, "stray_quote.csv:3: .*quote"),
        ("racechrono_v3.csv", {"time": 3, "value": "speed"}, r"4 \(m/s\), 6 \(m/s\)"),
        ("motec_units_row.csv", {"time": 1, "value": "Distance"}, "cannot be .* Give `unit`"),
        ("no_header.txt", {"time": "t", "value": 3}, "no header. Give a number from 1 to 3"),
        ("no_header.txt", {"time": 0, "value": 3}, "no column '0'"),
        ("torque_app.csv", {"time": 1, "value": 4}, "no row with a sample"),
        ("torque_app.csv", {"time": 2, "value": 4, "time_unit": "ms"}, "is a clock"),
        ("control.csv", {"time": 1, "value": 2, "start": 2, "end": 1}, "after the start"),
    ],
)
def test_refusals_name_the_cause(file, keys, message):
    with pytest.raises(vehsim.InputError, match=message):
        log_of(FAULTS / file, **keys)


@pytest.mark.parametrize("unit", ["g", "G"])
def test_acceleration_in_g(unit):
    log = {"file": str(FAULTS / "accel_in_g.csv"), "time": "Time", "value": "Accel X", "unit": unit}
    measured = vehsim.load(CAR, {"measured.acceleration": log}).measured["acceleration"]
    np.testing.assert_allclose(measured.values, np.full(17, 5), rtol=1e-5)


def test_a_log_over_distance():
    log = log_of(FAULTS / "speed_by_distance.csv", distance="Distance", value="Speed", unit="km/h")
    np.testing.assert_allclose([log.knots, log.values], [2.5 * TIMES**2, 5 * TIMES], rtol=1e-5)


@pytest.mark.parametrize("file", ["dyno_descending.csv", "dyno.xlsx"])
@pytest.mark.parametrize("speed_unit", ["rpm", None])
def test_dyno_sheets(file, speed_unit):
    curve = {
        "file": str(FAULTS / file),
        "speed": "RPM",
        "value": "Torque",
        "speed_unit": speed_unit,
    }
    config = vehsim.load(CAR, {"drive": {"torque": None, "throttle": 1, "torque_curve": curve}})
    assert config["drive.torque_curve"].values.tolist() == [170, 200, 190, 150]
    assert vehsim.simulate(config)["end_speed"] == pytest.approx(2.267, abs=1e-3)


def test_start_and_end_are_in_the_logs_own_unit():
    file = FAULTS / "racecapture_sparse.log"
    assert_is_the_run(log_of(file, time=1, value=3, start=5000, end=7000), TIMES[:9])
    assert_is_the_run(log_of(file, time=1, value=3, start="5 s", end="7.1 s"), TIMES[:9])


def test_what_follows_the_end_is_not_judged():
    write("laps.csv", "t,v\n812.3,0\n816.3,20\n820,1e99\n0,0\n")
    assert log_of("laps.csv", time="t", value="v", start=812.3, end=817).knots.tolist() == [0, 4]


def rows(pattern, start=datetime(2020, 2, 1, 23, 59, 58)):
    """{t} is seconds, {v} km/h, {mph} mph, and {c:FORMAT} a clock that passes midnight."""
    return "".join(
        pattern.format(t=t, v=v, mph=v / 1.609344, ms=1000 * t, c=start + timedelta(seconds=t))
        + "\n"
        for t, v in zip(TIMES, KMH, strict=True)
    )


def interrupted(text, remark):
    lines = text.splitlines(True)
    return "".join([*lines[:4], remark, *lines[4:]])


LAYOUTS = {
    "names twice, units, channel numbers": (
        '"Format","AIM CSV File"\n"Date","02/01/20"\n"Time","10:14:58"\n"Sample Rate","4"\n'
        '"Beacon Markers","1.5","3.2","4.0"\n"Segment Times","0:01.500","0:01.700","0:00.800"\n\n'
        '"Time","Distance","Speed","Temp"\n"Time","Distance","Speed","Temp"\n'
        '"sec","km","km/h","°C"\n"","","1","2"\n\n' + rows("{t},0,{v},80")
    ),
    "channel numbers over names, in sections": (
        "Log File\nVersion: 1.0\n\n[Channel Information]\n0,12,13\nTime,Engine RPM,Speed\n"
        "s,rpm,mph\n\n[Channel Data]\n" + rows("{t},800,{mph}")
    ),
    "resaved by a spreadsheet": (
        "Venue,Strip,,\nRate,4,Hz,\n,,,\nTime,Speed,Gear,Slip\ns,km/h,,1\n,,,\n"
        + rows("{t},{v},N,0")
    ),
    "conditions over the data, and a summary under it": (
        "Temp,Pressure\n25,1013\n\nTime (s),Speed (km/h)\n"
        + rows("{t},{v}")
        + "\nMax,72\nMean,36\n"
    ),
    "many settings": (
        "".join(f"Setting {i},{i}\n" for i in range(40)) + "Time,Speed_kph\n" + rows("{t},{v}")
    ),
    "a header repeated on restart": (
        "Time,Speed [km/h]\n" + interrupted(rows("{t},{v}"), "Time,Speed [km/h]\n")
    ),
    "a marker among the rows": "Time\tSpeed\ns\tkph\n"
    + interrupted(rows("{t}\t{v}"), "MARK 001\n"),
    "comments": (
        '# 13" rims\nTime,Speed km/h\n# cold tires\n' + interrupted(rows("{t},{v}"), '# a,"b\n')
    ),
    "a last row cut off": "Time,Gear,Speed (km/h)\n" + rows("{t},1,{v}") + "4.25,1",
    "notes left out": "Time,Speed (km/h),Note\n" + rows("{t},{v}"),
    "a note of two lines": ('Note,Time,"Speed\n(km/h)"\n' + rows('"wet,\nand cold",{t},{v}')),
    "groups over names": "Logger,GPS,GPS\nTime,Speed (km/h),Height (m)\n" + rows("{t},{v},3"),
    "a spaced header over commas": "# Time Speed_kmh\n" + rows("{t},{v}"),
    "a header in comments": "% Run 7\n% Time Speed\n% [ms] [km/h]\n" + rows("{ms:e} {v:e}"),
    "aligned, with a rule": (
        "  Time   Oil temp   Speed\n   (s)   (deg C)   (km/h)\n ------ -------- ------\n"
        + rows("{t:7.2f} {t:9.1f} {v:8.1f} ")
    ),
    "names lined up with tabs": "#\tTime\t\tSpeed (km/h)\tOil\n" + rows("{t}\t{v}\t3"),
    "percent first": "Pedal Time Speed\n% s km/h\n" + rows("100 {t} {v}"),
    "units that stop short": "Time\tSpeed\tGear\ns\tkm/h\n" + rows("{t}\t{v}\t3"),
    "in a code fence": "```csv\nNote,Time,speedkph\n" + rows("a,{t},{v}") + "```\n",
    "a gear that is a letter at times": (
        "Gear,Time,Speed (km/h)\n" + re.sub(r"1(?=,[04]\.0,)", "N", rows("1,{t},{v}"))
    ),
    "units beside numbers": "Time,Speed\n" + rows("{t} s,{v} km/h"),
    "a Markdown table": "| Time | Speed (km/h) |\n|---|---|\n" + rows("| {t} | {v} |"),
    "a line for Excel": "sep=;\nTime;Speed / km/h\n" + rows("{t};{v}").replace(".", ","),
    "words for units": "Time (Seconds),Speed (Kilometers/hour)\n" + rows("{t},{v}"),
    "camel case": "TimeSec,SpeedMph\n" + rows("{t},{mph}"),
    "ISO dates": "Time,Speed_mph\n" + rows("{c:%Y-%m-%dT%H:%M:%S.%f}Z,{mph}"),
    "day first": "Time;Speed_mph\n" + rows("{c:%d/%m/%Y %H:%M:%S,%f};{mph:.4f}"),
    "month first": "Time,Speed_mph\n" + rows("{c:%m/%d/%Y %I:%M:%S.%f %p},{mph}"),
    "Java's dates": "Time,Speed_mph\n" + rows("{c:%a %b %d %H:%M:%S.%f} GMT+01:00 2020,{mph}"),
    "French months": (
        "Time,Speed_mph\n" + rows("01-févr.-2020 {c:%H:%M:%S.%f},{mph}", datetime(2020, 2, 1))
    ),
    "minutes and seconds": "Time,Speed_mph\n" + rows("{c:%M:%S.%f},{mph}"),
    "a VBOX in mph, over midnight": (
        "File created on 01/02/2020 @ 23:59\n\n[header]\nsatellites\ntime\nlatitude\nSpeed mph\n\n"
        "[comments]\n(c) 2001, 2020\nLog Rate (Hz) : 4.00\n\n[laptiming]\nStart +1 +2 +3 +4\n"
        "\n[column names]\nsats time lat Speed \n\n[data]\n"
        + rows("009 {c:%H%M%S.%f} +03119.1 {mph:08.4f} ")
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_other_layouts(layout):
    assert_is_the_run(
        log_of(write("log.txt", LAYOUTS[layout].encode()), time="Time", value="Speed")
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,v (Knoten)\n0,1\n1,2\n", "'Knoten' is not a known unit. Give `unit`"),
        ("t,v\nSek,Knoten\n0,1\n1,2\n", "'Sek' is not a known unit. Give `time_unit`"),
        ("t,v_kg\n0,1\n1,2\n", "'kg' cannot be converted to m/s"),
        ("t,v,w\n0,1,2\n1,2\n2,3,4\n", "log.csv:3: 2 cells in a table of 3"),
        ("t v w\n0 1 2\n1   2\n2 3 4\n", "log.csv:3: 2 cells"),
        ("t v\n0 1 2\n1 2 3\n", "Line 1 does not have a name for each of the 3 cells"),
        ("t,v\n0,0,1,5\n0,5,2,5\n", "decimal commas"),
        ("t,v\nabout 0,1\n1,2\n2,3\n", "log.csv:2: t = 'about 0' is not a number"),
        ("# t v\n0 oops\n1 2\n2 3\n", "log.csv:2: v = 'oops'"),
        ("t,v\n0,1\n1,2\n2,3\nabout 3,4\n", "log.csv:5: t = 'about 3'"),
        ("t,v\n0,1\n1,2\n2,3\nv,t\n3,4\n", "log.csv:5: words among the data"),
        ("n,t,w,v\n-,soon,0,-\n-,1,0,2\n-,2,0,3\n", "log.csv:2: t = 'soon'"),
        ("t,v\n0,1\n1,2\n2,3\nt,w,v\n" + "3,4,5\n" * 9, "log.csv:.: "),
        ("t,v\n0,1\n1,inf\n", "log.csv:3: v = 'inf'"),
        ('t,v,n\n0,1,"a\n1,2,b\n2,3,c"\n3,4,d\n', "log.csv:2: .*quote"),
        ("t,v\n10:14,1\n10:15,2\n", "log.csv:2: .*is not a time such as"),
    ],
)
def test_nothing_doubtful_is_read(text, message):
    with pytest.raises(vehsim.InputError, match=message):
        log_of(write("log.csv", text), time="t", value="v")


def test_first_rows_with_a_word_are_not_taken_for_a_header():
    write("log.csv", rows("{t},{v},1").replace(",1\n", ",N\n", 2))
    assert_is_the_run(log_of("log.csv", time=1, value=2, unit="km/h"))


def test_a_unit_within_a_name_is_not_taken_as_si():
    with pytest.raises(vehsim.InputError, match="may be in kmh"):
        log_of(write("log.csv", "t,v_kmh_gps\n0,1\n"), time=1, value=2)


def test_a_dyno_sheet_in_thousands_of_rpm():
    write(
        "dyno.txt",
        "Run 3\ns\tRPM x1000\thp\tft-lbs\n0.1\t3.00\t57\t100\n1.9\t6.00\t91\t80\nMAX:\t6\t91\t100",
    )
    curve = {"file": "dyno.txt", "speed": 2, "value": "ft-lbs"}
    table = vehsim.load(CAR, {"drive.torque_curve": curve})["drive.torque_curve"]
    np.testing.assert_allclose(table.knots, [100 * np.pi, 200 * np.pi])
    np.testing.assert_allclose(table.values, [135.58179, 108.46544])


def test_a_unit_in_a_header_that_does_not_split_is_not_taken_as_si():
    write("log.txt", "Test time and target speed in mph\n" + rows("{t}\t{mph}"))
    with pytest.raises(vehsim.InputError, match="may be in mph"):
        log_of("log.txt", time=1, value=2)
    assert_is_the_run(log_of("log.txt", time=1, value=2, unit="mph"))


CLOCKS = {
    "s": "{t:.2f}",
    "ms": "{ms:.0f}",
    "time of day": "{c:%H:%M:%S.%f}",
    "date": "{c:%Y-%m-%dT%H:%M:%S.%f}",
}
PREAMBLE = [
    "Prüfstand 2",
    "",
    "Rate|4|Hz",
    "Driver|A. N. Other",
    "Laps|1.5|2.5",
    "# 20 °C",
    "Mass|300",
]


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    separator=st.sampled_from([",", ", ", ";", "\t", " ", "   "]),
    comma=st.booleans(),
    quoted=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    preamble=st.lists(st.sampled_from(PREAMBLE), max_size=5),
    units=st.sampled_from(["{} ({})", "{}[{}]", "{}_{}", "row", "no header"]),
    gap=st.sampled_from(["", "-", "NaN"]),
    gaps=st.sets(st.integers(0, 16), max_size=8),
    clock=st.sampled_from(list(CLOCKS)),
    order=st.permutations(range(3)),
)
def test_one_log_in_any_mix_of_forms(
    separator, comma, quoted, encoding, line_end, preamble, units, gap, gaps, clock, order
):
    names = ["Time", "Speed", "Oil"]
    stated = [clock if clock == "ms" else "s", "kph", "bar"]
    if units == "row":
        header = [names, stated]
    else:
        header = [list(map(units.format, names, stated))] * (units != "no header")
    body = [line.split("|") for line in rows(CLOCKS[clock] + "|{v:.1f}|2.5").splitlines()]
    for row in gaps:
        body[row][1] = gap or ("-" if separator.isspace() and separator != "\t" else "")
    if comma and (quoted or "," not in separator):
        body = [[cell.replace(".", ",") for cell in row] for row in body]
    lines = [line.replace("|", separator) for line in preamble]
    lines += ["Data:"] * (not header)
    for row in header + body:
        lines.append(separator.join(f'"{row[i]}"' if quoted else row[i] for i in order))
    write("log.txt", line_end.join(lines).encode(encoding))
    keys = {"time": "Time", "value": "Speed", "start": 0}
    if not header:
        keys |= {"time": order.index(0) + 1, "value": order.index(1) + 1}
        keys |= {"time_unit": stated[0], "unit": "km/h"}
    assert_is_the_run(log_of("log.txt", **keys), np.delete(TIMES, list(gaps)))


def save_workbook(**sheets):
    book = openpyxl.Workbook()
    for name, sheet_rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in sheet_rows:
            sheet.append(row)
    book.save("log.xlsx")


@pytest.mark.parametrize(
    "clock",
    [float, lambda t: timedelta(seconds=t), lambda t: datetime(2020, 2, 1) + timedelta(seconds=t)],
)
def test_workbooks(clock):
    log = [
        ["Run 7"],
        [],
        ["Time", "Speed"],
        ["s", "km/h"],
        *zip(map(clock, TIMES), KMH, strict=True),
    ]
    save_workbook(Notes=[["Mass", 300], ["Driver", "Ann"]], Log=log)
    assert_is_the_run(log_of("log.xlsx", time="Time", value="Speed"))


def test_only_text_in_a_workbook_can_have_a_mark_for_thousands():
    save_workbook(Log=[["t", "v", "w"], [0, 1.125, "1.125"]])
    assert log_of("log.xlsx", time="t", value="v").values.tolist() == [1.125]
    with pytest.raises(vehsim.InputError, match="decimals or thousands"):
        log_of("log.xlsx", time="t", value="w")


def test_one_of_several_sheets_must_be_named():
    save_workbook(Wet=[["t", "v"], [0, 1]], Dry=[["t", "v"], *zip(TIMES, 5 * TIMES, strict=True)])
    with pytest.raises(vehsim.InputError, match=r"Wet, Dry. .*log.xlsx#Wet"):
        log_of("log.xlsx", time="t", value="v")
    assert_is_the_run(log_of("log.xlsx#dry", time="t", value="v"))


CHANNEL = {"name": np.array(["ET", "V"], object), "units": np.array(["s", "kph"], object)}


@pytest.mark.parametrize(
    ("variables", "time", "value"),
    [
        ({"ET": TIMES, "V": KMH, "channel": CHANNEL, "tire": "invented"}, "ET", "V"),
        ({"GPS": {"Time": TIMES, "Value": KMH, "Units": "km/h"}}, "GPS.Time", "GPS.Value"),
        ({"run": {"t": TIMES, "v_kmh": KMH}}, "t", "v"),
        ({"data": np.c_[TIMES, 5 * TIMES]}, 1, "data.2"),
    ],
)
def test_mat_files(variables, time, value):
    scipy.io.savemat("log.mat", variables)
    assert_is_the_run(log_of("log.mat", time=time, value=value))


def test_mat_files_of_version_7_3():
    with h5py.File("log.mat", "w", userblock_size=512) as file:
        file["ET"], file["V"] = TIMES[None], KMH[None]
        for field, texts in CHANNEL.items():
            cells = file.create_dataset(f"channel/{field}", (2, 1), h5py.ref_dtype)
            for i, text in enumerate(texts):
                file[f"#refs#/{text}"] = np.array([[ord(letter)] for letter in text], "u2")
                file[f"#refs#/{text}"].attrs["MATLAB_class"] = np.bytes_("char")
                cells[i, 0] = file[f"#refs#/{text}"].ref
    with open("log.mat", "r+b") as file:  # noqa: PTH123
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    assert_is_the_run(log_of("log.mat", time="ET", value="V"))


@pytest.mark.parametrize("version", ["3.30", "4.10"])
def test_mdf_files_with_channels_at_several_rates(version):
    asammdf = pytest.importorskip("asammdf")
    file, fast = asammdf.MDF(version=version), np.arange(41) / 10
    file.append([asammdf.Signal(900 * fast, fast, name="Engine", unit="rpm")])
    file.append([asammdf.Signal(KMH, TIMES, name="Speed", unit="km/h")])
    assert_is_the_run(log_of(file.save("log"), time="time", value="Speed"))


@pytest.mark.parametrize("file", ["dyno.xlsx", "ttc.mat"])
def test_files_that_are_cut_off(file):
    whole = (FAULTS / file).read_bytes()
    for length in (10, 150, len(whole) - 30):
        with pytest.raises(vehsim.InputError, match=file):
            log_of(write(file, whole[:length]), time=1, value=2)


def test_columns_shows_what_vehsim_sees(cli):
    write("log.csv", "t,Speed (km/h),Note,Oil\n0,-,a,1\n1,4.5,b,oops\n2,9,,3\n")
    lines = cli("columns", "log.csv").out.splitlines()
    assert lines[3].split() == ["2", "Speed", "km/h", "2", "4.5", "9"]
    assert lines[4].split() == ["3", "Note", "-", "2", "-", "-"]
    assert "log.csv:3: Oil = 'oops'" in lines[-1]
    found = json.loads(cli("columns", FAULTS / "vbox.vbo", "--json").out)["columns"]
    assert [found[1][key] for key in ("name", "unit", "samples", "max")] == ["time", "s", 17, 4]


@pytest.mark.parametrize("place", [lambda x: x, lambda x: {"Value": x}], ids=["bare", "struct"])
def test_a_compressed_mat_file_is_refused_by_what_it_holds(cli, monkeypatch, place):
    monkeypatch.setattr("vehsim.config.limits.TABLE_VALUES", 1000)
    for rows, status in ((450, 0), (600, 2)):
        channels = {name: place(np.zeros(rows)) for name in "tv"}
        scipy.io.savemat("log.mat", channels, do_compression=True)
        said = cli("columns", "log.mat", status=status).err
    assert "past the limit of 1,000 values" in said
