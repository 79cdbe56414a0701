"""A config for each row of the tables in real_cars. Each assumption is here, once for all cars."""

import math
from typing import Any

from scipy.constants import hp, lb, lbf, mph

Row = dict[str, Any]
Config = dict[str, Any]

RPM = math.pi / 30
HUNDRED = 100 / 3.6
# For the tables that give no dimensions.
WHEELBASE, COM_HEIGHT, RADIUS = 2.85, 0.5, 0.34
CHARGER_EFFICIENCY = 0.88
# An automatic keeps some torque through a shift, which a shorter gap stands for.
SHIFT_TIMES = {"manual": 0.4, "automatic": 0.2}

ON_DRY_ROAD = {"tire.model": "constant", "tire.surface": "dry"}
FLAT_OUT = ON_DRY_ROAD | {
    "drive.traction_control.slip": 0.15,
    "stop.speed": HUNDRED,
    "stop.time": 60,
}


def _body(
    mass: float,
    turning_share: float,
    wheelbase: float = WHEELBASE,
    com_height: float = COM_HEIGHT,
    radius: float = RADIUS,
) -> Config:
    """The turning parts add `turning_share` to the mass, half of it at each axle."""
    axle_inertia = turning_share / 2 * mass * radius**2
    return {
        "vehicle.mass": mass,
        "vehicle.wheelbase": wheelbase,
        "vehicle.com_height": com_height,
        "vehicle.wheel_radius": radius,
        "vehicle.wheel_inertia": axle_inertia,
        "vehicle.front_inertia": axle_inertia,
    }


def single_gear_sprint(car: Row) -> Config:
    return {
        **FLAT_OUT,
        **_body(car["mass_with_75kg_driver"], turning_share=0.04),
        "vehicle.road_load": {"A": car["road_A_n"], "B": 0, "C": car["road_C_n_per_mps2"]},
        "drive.torque": car["torque_nm"],
        "drive.power_limit": 1000 * car["power_kw"],
        "drive.gear_ratio": car["motor_rad_per_m"] * RADIUS,
        "drive.efficiency": 0.94,
    }


def geared_sprint(car: Row) -> Config:
    torque, power = car["peak_torque_nm"], 1000 * car["peak_power_kw"]
    power_speed, height = car["power_rpm"] * RPM, car["height_m"]
    torque_speed = min(car["torque_rpm"] * RPM, 0.95 * power_speed)
    top_speed = 1.1 * power_speed
    return {
        **FLAT_OUT,
        **_body(
            car["empty_mass_kg"] + 100, 0.03, car["wheelbase_m"], 0.38 * height, car["radius_m"]
        ),
        "vehicle.drag_area": 0.3 * 0.84 * car["width_m"] * height,
        "vehicle.rolling_resistance": 0.01,
        "drive.throttle": 1,
        "drive.torque_curve": {
            "speed": [0, torque_speed, power_speed, top_speed],
            "value": [0.6 * torque, torque, power / power_speed, 0.95 * power / top_speed],
        },
        "drive.power_limit": power,
        "drive.motor_inertia": 0.05 + 0.04 * car["capacity_cc"] / 1000,
        "drive.efficiency": 0.9,
        "drive.gear_ratio": car["final_drive"],
        "drive.gearbox.ratios": [float(ratio) for ratio in car["ratios"].split()],
        "drive.gearbox.shift_speed": top_speed,
        "drive.gearbox.shift_time": SHIFT_TIMES[car["transmission"]],
        "drive.clutch.launch_speed": 0.45 * power_speed,
    }


def on_dynamometer(car: Row, cycle: str) -> Config:
    return {
        **ON_DRY_ROAD,
        **_body(car["test_weight_lb"] * lb, turning_share=0.03),
        "vehicle.road_load": {
            "A": car["A_lbf"] * lbf,
            "B": car["B_lbf_per_mph"] * lbf / mph,
            "C": car["C_lbf_per_mph2"] * lbf / mph**2,
        },
        "drive.power_limit": car["rated_hp"] * hp,
        "drive.gear_ratio": car["rpm_per_mph"] * RPM / mph * RADIUS,
        "drive.efficiency": 0.97,
        "battery": {"motor_efficiency": 0.9, "auxiliary_power": 250},
        "driver": {"cycle": cycle, "regen": 0.95},
    }
