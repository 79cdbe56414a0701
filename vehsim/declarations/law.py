"""What a controller's law reads and sets, and the operations that it becomes."""

INPUTS = (
    "time",
    "dt",
    "position",
    "speed",
    "wheel_speed",
    "wheel_radius",
    "slip",
    "acceleration",
    "motor_speed",
    "motor_torque",
    "gear",
    "demand",
)
OUTPUTS = ("torque", "rear_brake")

# An operation is its code, the register that it writes, and the registers a, b and c that it reads.
OPERATION_SIZE = 5

(
    ADD,
    SUBTRACT,
    MULTIPLY,
    ABS,
    MIN,
    MAX,
    LESS,
    LESS_OR_EQUAL,
    EQUAL,
    SELECT,  # b if a else c
    IF_FINITE,  # b if a is finite, else 0
    FAULT,  # the first line so far at which Python would have raised, or 0
    # Python may raise in the rest. Their c holds the law's line, or 0 on a path that is not taken.
    DIVIDE,
    FLOOR_DIVIDE,
    MODULO,
    POWER,
    SQRT,
    EXP,
    SIN,
) = range(19)
