"""Which keys can be swept."""

from ...declarations.keys import CHOICES, LIST_KEYS, TORQUE_CURVE
from ...errors import suggestion
from ..car.keys import NUMERIC
from ..text.entry import Entry

SWEEPABLE = dict.fromkeys([*NUMERIC, *CHOICES, *LIST_KEYS, "tire", TORQUE_CURVE])


def can_be_swept(key: str) -> bool:
    # Some numeric keys have names of the user's own, which no list holds.
    return key in SWEEPABLE or key in NUMERIC


def check_key(key: str, entry: Entry) -> None:
    if key == "solver.method" or key.split(".")[0] in ("output", "report"):
        raise entry.error(f"{key} cannot be swept. Run one sweep for each.")
    if not can_be_swept(key):
        raise entry.error(f"is not a key that can be swept. {suggestion(key, SWEEPABLE)}")
