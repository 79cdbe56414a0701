"""What the road and the air do to the body: weight, slope, drag, downforce and road load."""

from ..jit import kernel
from ..lanes.maths import sign
from ..lanes.primitives import fma, sqrt
from .block import Car
from .smooth import moving, smooth_sign


@kernel
def set_weight(car: Car) -> None:
    grade = car.road.grade.now
    car.normal_weight = car.vehicle.mass * car.environment.gravity / sqrt(fma(grade, grade, 1.0))
    car.slope_force = car.normal_weight * grade
    car.total_load = car.normal_weight
    car.static_load = car.normal_weight * car.vehicle.rear_weight_fraction


@kernel
def set_aero(car: Car) -> None:
    vehicle, v = car.vehicle, car.state.speed
    pressure = 0.5 * car.environment.air_density * v * abs(v)
    downforce = abs(pressure) * vehicle.downforce_area
    car.now.drag_force = pressure * vehicle.drag_area
    car.total_load = car.normal_weight + downforce
    rear_weight = car.normal_weight * vehicle.rear_weight_fraction
    car.static_load = rear_weight + downforce * vehicle.rear_downforce_fraction


@kernel
def set_road_load(car: Car) -> None:
    """A coast-down fit acts on the body, and moves no load."""
    fit, v = car.vehicle.road_load, car.state.speed
    car.now.drag_force = v * fma(fit.C, abs(v), fit.B)
    car.coasting_friction = fit.A * smooth_sign(v)


@kernel
def body_resistance(car: Car) -> float:
    """All that holds the body back, but for the tires."""
    force = car.slope_force + car.now.drag_force
    return force + car.coasting_friction if car.uses.road_load else force


@kernel
def running_resistance(car: Car) -> float:
    """R: the force that would hold the present speed, as a driver judges it."""
    vehicle, v = car.vehicle, car.state.speed
    rolling = fma(vehicle.rolling_resistance, car.total_load, vehicle.road_load.A)
    return fma(rolling, moving(v) * sign(v), car.now.drag_force + car.slope_force)
