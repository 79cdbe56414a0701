"""The levels of position and speed at which a run stops or is timed."""

from dataclasses import dataclass
from typing import Any

from ..config.config import Config
from ..declarations.keys import Values, is_set
from ..declarations.outputs import BY_DISTANCE, BY_SPEED
from ..declarations.states import POSITION, SPEED
from ..errors import InputError


@dataclass(frozen=True, eq=False)
class Level:
    state: int
    value: Any
    status: int | None = None
    """The outcome, if the run stops here."""
    timed: bool = True

    @property
    def names(self) -> tuple[str, ...]:
        """The milestones that it gives. A level that differs between cases names none."""
        if not self.timed or not isinstance(self.value, float):
            return ()
        if self.state == POSITION:
            return f"time_to_{self.value + 0.0:g}m", f"speed_at_{self.value + 0.0:g}m"
        return f"time_to_{self.value + 0.0:g}mps", f"distance_to_{self.value + 0.0:g}mps"


TIMING_LINE = Level(POSITION, 0.0, timed=False)


def levels_of(config: Config, values: Values) -> list[Level]:
    levels = [TIMING_LINE] if is_set(values, "initial.rollout") else []
    for key, state, status in (
        ("stop.distance", POSITION, BY_DISTANCE),
        ("stop.speed", SPEED, BY_SPEED),
    ):
        if key in values:
            levels.append(Level(state, values[key], status))
    named = {level.names: level for level in levels}
    for name, state in (("distances", POSITION), ("speeds", SPEED)):
        for value in config.report.get(name, ()):
            level = Level(state, value)
            earlier = named.setdefault(level.names, level)
            if earlier is level:
                levels.append(level)
            elif earlier.status is None and earlier.value != value:
                raise InputError(
                    f"report.{name}: two values share the name {level.names[0]}. Keep one."
                )
    return levels
