"""Seeded, plausible cars with random options, inputs and tires."""

import numpy as np
from support import STATES

import vehsim

SURFACES = ["dry", "wet", "snow", "ice"]


def random_signal(rng, low, high, duration):
    form = rng.choice(["constant", "time", "distance", "cosine"], p=[0.45, 0.25, 0.15, 0.15])
    if form == "constant":
        return rng.uniform(low, high)
    if form == "cosine":
        least, most = np.sort(rng.uniform(low, high, 2))
        wave = {"angular_frequency": rng.uniform(0.3, 8), "phase": rng.uniform(0, 6)}
        return wave | {"offset": (least + most) / 2, "amplitude": (most - least) / 2}
    count = rng.integers(2, 6)
    knots = rng.uniform(*((0, duration) if form == "time" else (-30, 60)), count)
    table = {str(form): np.sort(knots), "value": rng.uniform(low, high, count)}
    return table | {"interpolation": str(rng.choice(["linear", "step"]))}


def random_tire(rng, load, duration):
    u, kind = rng.uniform, rng.integers(6)
    if kind == 0:
        return {"model": "constant", "surface": str(rng.choice(SURFACES))}
    if kind == 1:
        surfaces = {"distance": np.sort(u(-20, 50, 3)), "value": rng.choice(SURFACES, 3).tolist()}
        return {"model": "constant", "surface": surfaces}
    if kind == 2:
        rated = {"rated_load": load, "peak_force": load * u(0.6, 1.5)}
        return {"model": "peak", "peak_slip": u(0.05, 0.2)} | rated
    cornering = (
        {"slip_angle": random_signal(rng, -0.1, 0.1, duration)} if rng.random() < 0.25 else {}
    )
    if kind == 3:
        stiffness = {"slip_stiffness": load * u(10, 30), "cornering_stiffness": load * u(8, 20)}
        return {"model": "brush", "friction": u(0.5, 1.3)} | stiffness | cornering
    coefficients = {
        "FNOMIN": load * u(0.7, 1.5),
        "PCX1": u(1.3, 1.9),
        "PDX1": u(0.7, 1.5),
        "PDX2": u(-0.12, 0),
        "PEX1": u(-1, 0.8),
        "PEX2": u(-0.2, 0.2),
        "PEX4": u(-0.1, 0.1),
        "PKX1": u(12, 40),
        "PKX2": u(-1, 1),
        "PKX3": u(-0.3, 0.3),
        "PCY1": 1.3,
        "PDY1": u(0.8, 1.3),
        "PKY1": u(-25, -12),
        "PKY2": u(1.5, 2.5),
    }
    if kind == 5:
        coefficients |= {"PHX1": u(-0.003, 0.003), "PVX1": u(-0.02, 0.02)}
        coefficients |= {"RBX1": u(8, 15), "RBX2": u(6, 12), "RCX1": 1}
    return {"model": "mf52", "coefficients": coefficients} | cornering


def random_car(seed):
    rng = np.random.default_rng(seed)
    u, duration = rng.uniform, rng.uniform(1, 10)
    mass, wheelbase, radius, gear = u(200, 2500), u(1.5, 3.2), u(0.2, 0.4), u(1, 9)
    grip_torque, way = 0.5 * 9.81 * mass * radius, rng.choice([1, -1], p=[0.7, 0.3])
    inertia = mass * radius**2 * u(0.008, 0.05)
    car = {
        "vehicle.mass": mass,
        "vehicle.wheelbase": wheelbase,
        "vehicle.com_height": wheelbase * u(0.1, 0.26),
        "vehicle.wheel_radius": radius,
        "vehicle.wheel_inertia": inertia,
        "vehicle.rear_weight_fraction": u(0.35, 0.65),
        "tire": random_tire(rng, mass * 9.81 / 4, duration),
        "drive.gear_ratio": gear,
        "stop.time": duration,
        "output.interval": duration / 50,
    }
    peak, top = grip_torque / gear * u(0.2, 1.8), gear * u(15, 60) / radius
    demand = sorted([-0.3 * way, 1.0 * way])
    if rng.random() < 0.35:
        car["drive.throttle"] = random_signal(rng, *demand, duration)
        curve = {"speed": [0, 0.6 * top, top], "value": [peak, peak, 0.6 * peak]}
        car["drive.torque_curve"] = curve | {"speed_unit": "rad/s"}
    elif rng.random() < 0.85:
        car["drive.torque"] = random_signal(rng, demand[0] * peak, demand[1] * peak, duration)
    options = {
        "initial.speed": (0.5, way * u(0, 35)),
        "initial.rollout": (0.1, u(0, 1)),
        "vehicle.front_inertia": (0.5, inertia * u(0.5, 1)),
        "vehicle.drag_area": (0.5, u(0.3, 1.5)),
        "vehicle.downforce_area": (0.3, u(0, 3)),
        "vehicle.rolling_resistance": (0.5, u(0.005, 0.03)),
        "drive.power_limit": (0.3, mass * u(40, 300)),
        "drive.efficiency": (0.4, u(0.8, 1)),
        "drive.motor_inertia": (0.4, inertia / gear**2 * u(0.1, 2)),
        "drive.traction_control": (0.35, {"slip": u(0.04, 0.2), "band": u(0.02, 0.1)}),
        "brakes.front_torque": (0.25, random_signal(rng, 0, 1.5 * grip_torque, duration)),
        "brakes.rear_torque": (0.3, random_signal(rng, 0, grip_torque, duration)),
        "brakes.anti_lock": (0.4, {"slip": u(0.05, 0.2)}),
        "road.grade": (0.4, random_signal(rng, -0.2, 0.2, duration)),
        "road.friction": (0.3, random_signal(rng, 0.2, 1.1, duration)),
        "slip": (0.1, {"vxlow": 1, "smoothing": 0.1, "min": -1.5, "max": 1.5}),
        "stop.distance": (0.15, way * u(5, 100)),
        "stop.speed": (0.15, rng.choice([0, way * u(1, 25)])),
    }
    return car | {key: value for key, (chance, value) in options.items() if rng.random() < chance}


def difference(run, reference, names=STATES):
    """The largest over the shared rows and the end, each state scaled by its size."""
    rows = [*range(min(len(run["time"]), len(reference["time"])) - 1), -1]
    return max(
        abs(run[name][rows] - reference[name][rows]).max() / max(abs(reference[name]).max(), 1e-3)
        for name in names
    )


def solver_difference(car, solver=None):
    """How far Rodas5P's states are from Radau's."""
    compiled, standard = (
        vehsim.simulate(vehsim.load(car, {"solver": (solver or {}) | {"method": name}}))
        for name in ("Rodas5P", "Radau")
    )
    assert compiled.status == standard.status
    return difference(compiled, standard)
