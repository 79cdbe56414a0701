"""What a run gives back."""

from .block import Block, quantities, quantity

STATUSES = ("time", "distance", "speed", "front_lift", "rear_lift", "failed")
BY_TIME, BY_DISTANCE, BY_SPEED, FRONT_LIFT, REAR_LIFT, FAILED = range(len(STATUSES))
ENDED_WELL = (BY_TIME, BY_DISTANCE, BY_SPEED)


class Outputs(Block):
    """Values at one moment."""

    position: float = quantity("m", "Position")
    speed: float = quantity("m/s", "Speed")
    wheel_angle: float = quantity("rad", "Rear wheel angle")
    wheel_speed: float = quantity("rad/s", "Rear wheel speed")
    slip: float = quantity("1", "Rear slip ratio")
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


class Totals(Block):
    """Metrics that cost nothing, and that every batch keeps."""

    end_time: float = quantity("s", "Time at the end")
    end_position: float = quantity("m", "Position at the end")
    end_speed: float = quantity("m/s", "Speed at the end")
    end_wheel_angle: float = quantity("rad", "Rear wheel angle at the end")
    end_wheel_speed: float = quantity("rad/s", "Rear wheel speed at the end")
    steps: float = quantity("1", "Accepted steps", whole=True)
    rhs_calls: float = quantity("1", "Right-hand-side calls by the solver", whole=True)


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


class Ledger(Block):
    """Drive work equals the sum of the next six. Each is found on its own."""

    drive_work: float = quantity("J", "Drive work at the rear axle")
    kinetic_energy: float = quantity("J", "Gain in kinetic energy")
    potential_energy: float = quantity("J", "Gain in potential energy")
    slip_loss: float = quantity("J", "Loss to tire slip")
    drag_loss: float = quantity("J", "Loss to drag")
    rolling_loss: float = quantity("J", "Loss to rolling resistance")
    brake_loss: float = quantity("J", "Loss to the brakes")
    driveline_loss: float = quantity("J", "Loss between motor and axle")


SIGNALS, TOTALS, EFFORT = quantities(Outputs), quantities(Totals), quantities(Effort)
EXTREMES, LEDGER = quantities(Extremes), quantities(Ledger)
METRICS = TOTALS | EXTREMES | LEDGER | EFFORT
