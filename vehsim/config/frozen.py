"""A config cannot be changed, since results and compiled layouts are kept beside it."""

from typing import Any, NoReturn, TypeVar

import numpy as np

from ..declarations.block import Array

V = TypeVar("V")


def read_only(values: Any) -> Array:
    """So that a config cannot come to differ from what was checked, or from what is saved."""
    view = np.asarray(values).view()
    view.flags.writeable = False
    return view


class ReadOnlyArrays:
    """A frozen dataclass whose arrays cannot be changed either."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                object.__setattr__(self, name, read_only(value))

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the constructor, as a pickled array forgets that it was read-only.
        return type(self), tuple(vars(self).values())


class Frozen(dict[str, V]):
    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("a config cannot be changed. Make another: vehsim.load(config, overrides)")

    __setitem__ = __delitem__ = __ior__ = _refuse
    clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return Frozen, (dict(self),)
