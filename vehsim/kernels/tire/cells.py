"""A tire's validated values as the kernels' cells, by path."""

from functools import reduce
from types import SimpleNamespace
from typing import Any

import numpy as np

from ...declarations.block import fields, is_block
from ...declarations.coefficients import COEFFICIENTS, COMBINED_FX, COMBINED_FY
from ...declarations.keys import BLOCK_KEYS, COEFFICIENT, Values, is_set
from .block import BRUSH, CONSTANT, MAGIC_FORMULA, PEAK, TireBlock
from .forces import prepare_tire

_KINDS = {
    "mf52": MAGIC_FORMULA,
    "constant": CONSTANT,
    "peak": PEAK,
    "brush": BRUSH,
}
_SHIFTS = [f"P{way}{axis}{i}" for way in "HV" for axis in "XY" for i in (1, 2)]
_NEUTRAL_TIRE = {
    **{COEFFICIENT + name: q.default for name, q in COEFFICIENTS.items() if q.default},
    "tire.road_friction": 1.0,
    "tire.shift_scale": 1.0,
    "tire.heading": 1.0,
}


def has_any(values: Values, coefficients: list[str]) -> bool:
    return any(is_set(values, COEFFICIENT + name) for name in coefficients)


def number_cells(values: Values) -> dict[str, Any]:
    """A cell for each value that holds throughout a run."""
    return {
        f"{key}.now" if key in BLOCK_KEYS else key: value
        for key, value in values.items()
        if isinstance(value, float | np.ndarray)
    }


def tire_cells(values: Values) -> dict[str, Any]:
    """The cells that a tire needs besides its own numbers."""
    return _NEUTRAL_TIRE | {
        "tire.kind": _KINDS[values["tire.model"]],
        "tire.is_version_6": values.get("tire.version", "5.2") != "5.2",
        "tire.has_shifts": has_any(values, _SHIFTS),
        "tire.has_exponent": has_any(values, ["PKX3"]),
        "tire.has_weighting": has_any(values, COMBINED_FX + COMBINED_FY),
        "tire.has_contact_patch": "tire.tread_stiffness" in values,
        "tire.pressure": values.get(COEFFICIENT + "INFLPRES", 0.0),
    }


def _zeroed(block: type) -> SimpleNamespace:
    members = fields(block).items()
    return SimpleNamespace(
        **{name: _zeroed(kind) if is_block(kind) else 0.0 for name, kind in members}
    )


def interpreted_tire(values: Values) -> Any:
    """A steady tire on which the kernels run as plain NumPy, with nothing compiled."""
    tire = _zeroed(TireBlock)
    for path, value in (tire_cells(values) | number_cells(values)).items():
        section, *names, last = path.split(".")
        if section == "tire":
            block = reduce(getattr, names, tire)
            setattr(block, last, np.float64(value) if isinstance(value, float) else value)
    tire.road_friction = values.get("road.friction", 1.0)
    prepare_tire(tire)  # type: ignore[arg-type]
    return tire
