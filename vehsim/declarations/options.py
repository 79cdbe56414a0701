"""Which options a car has, and so which states, held values and outputs."""

from collections.abc import Collection, Mapping

from .block import Quantity
from .keys import MEMORY, SECTIONS, TORQUE_CURVE, Values, is_set
from .outputs import CONTROLLER_SIGNAL, METRICS, SIGNALS, memory_signal
from .states import ALL_STATES

# At 0 these add no state, so cases with and without them cannot share a batch.
BY_VALUE = {"relaxation": "tire.relaxation_length", "lag": "drive.time_constant"}
# An optional section's keys all have values once it is written, so one stands for it.
_BY_KEY = {section.rpartition(".")[2]: key for section, key in SECTIONS.items()}
OPTIONS = (*BY_VALUE, *_BY_KEY)
KEY_OF_OPTION = (
    BY_VALUE
    | {section.rpartition(".")[2]: section for section in SECTIONS}
    | {"torque_curve": TORQUE_CURVE}
)


def options_of(values: Values) -> frozenset[str]:
    found = [option for option, key in BY_VALUE.items() if is_set(values, key)]
    found += [option for option, key in _BY_KEY.items() if key in values]
    return frozenset(found + ["torque_curve"] * (TORQUE_CURVE in values))


def _had(quantities: Mapping[str, Quantity], options: Collection[str]) -> dict[str, Quantity]:
    return {name: q for name, q in quantities.items() if not q.option or q.option in options}


def states_of(values: Values) -> tuple[str, ...]:
    return tuple(_had(ALL_STATES, options_of(values)))


def names_under(prefix: str, values: Values) -> tuple[str, ...]:
    return tuple(key.removeprefix(prefix) for key in values if key.startswith(prefix))


def signals_of(values: Values) -> dict[str, Quantity]:
    memory = {CONTROLLER_SIGNAL + name: memory_signal(name) for name in names_under(MEMORY, values)}
    return _had(SIGNALS, options_of(values)) | memory


def metrics_of(values: Values) -> dict[str, Quantity]:
    return _had(METRICS, options_of(values))
