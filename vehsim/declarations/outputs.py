"""What a run gives back."""

from typing import Any

from .block import Block, Quantity, quantities, quantity

STATUSES = ("time", "distance", "speed", "front_lift", "rear_lift", "failed")
BY_TIME, BY_DISTANCE, BY_SPEED, FRONT_LIFT, REAR_LIFT, FAILED = range(len(STATUSES))
LIFTS = STATUSES[FRONT_LIFT:FAILED]


def ended_well(status: Any) -> Any:
    """Whether a status, as its number or an array of them, is a stop: no lift and no failure."""
    return status < FRONT_LIFT


class Outputs(Block):
    """Values at one moment."""

    position: float = quantity("m", "Position")
    speed: float = quantity("m/s", "Speed")
    wheel_angle: float = quantity("rad", "Rear wheel angle")
    wheel_speed: float = quantity("rad/s", "Rear wheel speed")
    tread_speed: float = quantity("m/s", "Rear wheel speed times radius, as loggers give it")
    slip: float = quantity("1", "Rear slip ratio, (ω·r − v) / |v|")
    tire_force: float = quantity("N", "Rear axle's longitudinal force")
    rear_load: float = quantity("N", "Rear axle load")
    front_load: float = quantity("N", "Front axle load")
    acceleration: float = quantity("m/s^2", "Acceleration")
    wheel_acceleration: float = quantity("rad/s^2", "Rear wheel acceleration")
    drive_torque: float = quantity("N m", "Drive torque at the rear axle")
    drive_power: float = quantity("W", "Drive power at the rear axle")
    motor_torque: float = quantity("N m", "Motor torque")
    motor_speed: float = quantity("rad/s", "Motor speed")
    rear_brake_torque: float = quantity("N m", "Rear brake torque against the wheel's turning")
    front_force: float = quantity("N", "Front axle's braking and rolling force against the motion")
    drag_force: float = quantity("N", "Aerodynamic drag")
    grip: float = quantity("N", "Rear axle's peak force in pure slip at its load")
    gear: float = quantity("1", "Gear", option="gearbox")
    clutch_torque: float = quantity("N m", "Torque through the clutch", option="clutch")
    shaft_torque: float = quantity("N m", "Torque in the half-shafts", option="shaft")
    target_speed: float = quantity("m/s", "Driver's target speed", option="driver")
    battery_power: float = quantity("W", "Power drawn from the battery", option="battery")


CONTROLLER_SIGNAL = "controller_"


def memory_signal(name: str) -> Quantity:
    return Quantity("1", f"Controller's {name}", option="controller")


class Totals(Block):
    """Metrics that cost nothing, and that every batch keeps."""

    end_time: float = quantity("s", "Time at the end")
    end_position: float = quantity("m", "Position at the end")
    end_speed: float = quantity("m/s", "Speed at the end")
    end_wheel_angle: float = quantity("rad", "Rear wheel angle at the end")
    end_wheel_speed: float = quantity("rad/s", "Rear wheel speed at the end")
    steps: float = quantity("1", "Accepted steps", whole=True)
    rhs_calls: float = quantity("1", "Right-hand-side calls by the solver", whole=True)
    shifts: float = quantity("1", "Gear changes", whole=True, option="gearbox")
    end_gear: float = quantity("1", "Gear at the end", whole=True, option="gearbox")


class Effort(Block):
    """Further counts of the solver's work."""

    jacobians: float = quantity("1", "Jacobian evaluations", whole=True)
    factorisations: float = quantity("1", "Matrix factorisations", whole=True)
    root_iterations: float = quantity("1", "Trial loads in the solver's load roots", whole=True)


class Extremes(Block):
    """Found on the solution, between output times too."""

    peak_slip: float = quantity("1", "Largest magnitude of slip")
    min_slip: float = quantity("1", "Least slip")
    max_slip: float = quantity("1", "Most slip")
    peak_spin: float = quantity("1", "Most by which the wheel outran the car, as slip")
    peak_skid: float = quantity("1", "Most by which the wheel lagged the car; 1 is locked")
    min_speed: float = quantity("m/s", "Least speed")
    max_speed: float = quantity("m/s", "Most speed")
    peak_acceleration: float = quantity("m/s^2", "Largest magnitude of acceleration")
    min_front_load: float = quantity("N", "Least front axle load")
    min_rear_load: float = quantity("N", "Least rear axle load")
    max_rear_load: float = quantity("N", "Most rear axle load")
    peak_speed_error: float = quantity("m/s", "Furthest from the target speed", option="driver")
    peak_battery_power: float = quantity("W", "Most power from the battery", option="battery")


class Durations(Block):
    """How long a condition held, in all."""

    past_peak_time: float = quantity("s", "Time for which the rear tire slid past its peak")
    limiter_time: float = quantity("s", "Time on the rev limiter", option="torque_curve")
    clutch_slip_time: float = quantity("s", "Time for which the clutch slipped", option="clutch")


class RoadLedger(Block):
    """Where the drive work goes, with the clutch's and the shaft's losses."""

    kinetic_energy: float = quantity("J", "Gain in kinetic energy")
    potential_energy: float = quantity("J", "Gain in potential energy")
    slip_loss: float = quantity("J", "Loss to tire slip")
    drag_loss: float = quantity("J", "Loss to drag")
    rolling_loss: float = quantity("J", "Loss to rolling resistance")
    brake_loss: float = quantity("J", "Loss to the brakes")


class Ledger(RoadLedger):
    """Every energy, from the battery on."""

    drive_work: float = quantity("J", "The motor's net work, less the driveline's loss")
    driveline_loss: float = quantity("J", "Loss in the gearing")
    driving_work: float = quantity("J", "Work done by the motor while driving")
    regenerating_work: float = quantity("J", "Work taken back by the motor while braking")
    clutch_loss: float = quantity("J", "Loss to clutch slip", option="clutch")
    shaft_loss: float = quantity("J", "Loss to the half-shafts' damping", option="shaft")
    battery_energy: float = quantity("J", "Net energy from the battery", option="battery")
    regenerated_energy: float = quantity("J", "Energy returned to the battery", option="battery")
    motor_loss: float = quantity("J", "Loss in motor and inverter", option="battery")
    auxiliary_energy: float = quantity("J", "Energy for the auxiliaries", option="battery")


class Economy(Block):
    """What follows from the battery's energy."""

    energy_per_distance: float = quantity("J/m", "Battery energy over distance", option="battery")
    range: float = quantity("m", "Distance on the battery's capacity", option="battery")


SIGNALS, TOTALS, EFFORT = quantities(Outputs), quantities(Totals), quantities(Effort)
EXTREMES, DURATIONS, ECONOMY = quantities(Extremes), quantities(Durations), quantities(Economy)
LEDGER, ROAD_LEDGER = quantities(Ledger), quantities(RoadLedger)
METRICS = TOTALS | EXTREMES | LEDGER | ECONOMY | DURATIONS | EFFORT
