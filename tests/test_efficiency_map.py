"""A motor's efficiency map, in each form that it may be given."""

import numpy as np
import openpyxl
import pytest
from support import write

from vehsim import InputError
from vehsim.config.car.efficiency_map import read_efficiency_map
from vehsim.config.text.tree import entry_from

VALUES = [[0.8, 0.85, 0.9], [0.7, 0.92, 0.95]]
INLINE = {"speed": [0, 3000, 6000], "torque": [10, 200], "value": VALUES, "speed_unit": "rpm"}
IN_RPM = {"speed_unit": "rpm"}
THREE = {"speed": "n", "torque": "T", "value": "eta"}


def read(form, text=None):
    if text is not None:
        form = form | {"file": str(write("map.csv", text))}
    return read_efficiency_map(entry_from({"map": form}).find("map"))


def assert_is_the_map(found):
    np.testing.assert_allclose(found.speeds, np.array([0, 100, 200]) * np.pi)
    np.testing.assert_allclose(found.torques, [10, 200])
    np.testing.assert_allclose(found.values, VALUES)
    assert not any(array.flags.writeable for array in vars(found).values())


@pytest.mark.parametrize(
    ("form", "text"),
    [
        (INLINE, None),
        (INLINE | {"value": 100 * np.array(VALUES), "unit": "%", "torque": np.r_[10, 200]}, None),
        (INLINE | {"value": VALUES[::-1], "torque": ["0.2 kNm", 10]}, None),
        (IN_RPM, ",0,3000,6000\n10,.8,.85,.9\n200,.7,.92,.95\n"),
        (IN_RPM, "0 0 3000 6000\n10 .8 .85 .9\n200 .7 .92 .95\n"),
        (IN_RPM, "Motor 7\n\n;0;3000;6000\n200;70%;92%;95%\n10;80%;85,0%;90%\n"),
        ({"unit": "%"}, "Nm \\ rpm,0,3000,6000\n10,80,85,90\n200,70,92,95\n"),
        ({}, "rpm/Nm,10,200\n0,.8,.7\n3000,.85,.92\n6000,.9,.95\n"),
        ({}, "Torque,0 rpm,3000 rpm,6000 rpm\n10,.8,.85,.9\n200,.7,.92,.95\n"),
        ({}, "Torque (Nm),Speed (rpm),,\n,0,3000,6000\n10,.8,.85,.9\n200,.7,.92,.95\n"),
        (
            THREE,
            "n,T,eta\nrpm,Nm,%\n0,10,80\n0,200,70\n6000,10,90\n6000,200,95\n3000,10,85\n3000,200,92",
        ),
    ],
)
def test_every_form_gives_the_same_map(form, text):
    assert_is_the_map(read(form, text))


def test_a_grid_in_the_middle_of_a_worksheet():
    book = openpyxl.Workbook()
    for row in (
        [],
        [None, "Nm \\ rpm", 0, 3000, 6000],
        [None, 10, *VALUES[0]],
        [None, 200, *VALUES[1]],
    ):
        book.active.append(row)
    book.save("map.xlsx")
    assert_is_the_map(read({"file": "map.xlsx"}))


@pytest.mark.parametrize(
    ("form", "text"),
    [
        ({"speed": [1, 2, 3, 4], "torque": [5], "value": [[0, 0.8, 0.9, None]]}, None),
        ({"speed": [1, 2, 3, 4], "torque": [5], "value": np.array([[np.nan, 0.8, 0.9, 0]])}, None),
        ({}, "T,1,2,3,4\n5,,0.8,0.9,-\n"),
        (THREE, "n,T,eta\n1,5,0\n2,5,0.8\n3,5,0.9\n4,5,0\n"),
    ],
)
def test_an_unmeasured_cell_takes_its_nearest_neighbour(form, text):
    assert read(form, text).values.tolist() == [[0.8, 0.8, 0.9, 0.9]]


@pytest.mark.parametrize(
    ("form", "text", "message"),
    [
        (INLINE | {"speed_unit": None}, None, "speed_unit: rpm"),
        (INLINE | {"value": 100 * np.array(VALUES)}, None, "For percent"),
        (INLINE | {"value": np.transpose(VALUES)}, None, "a row for each of 2 torques"),
        (INLINE | {"value": [0.9, 0.9]}, None, "must be a list"),
        (INLINE | {"torque": [-10, 10]}, None, "drive and regen"),
        (INLINE | {"torque": [10, 10]}, None, "two efficiencies"),
        (INLINE | {"value": np.zeros((2, 3))}, None, "no efficiency"),
        (IN_RPM, ",10,200\n0,.8,.7\n6000,.9,.95\n", "speeds down its side"),
        (IN_RPM, "n,T,eta\n1000,5,0.8\n2000,5,0.9\n", "not a grid"),
    ],
)
def test_bad_maps_name_the_cause(form, text, message):
    with pytest.raises(InputError, match=message):
        read(form, text)
