"""Sorting cases into groups whose equations are the same, and so can share the lanes."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ..config.car.varying import STRUCTURAL
from ..config.sweep.design import Design
from ..declarations.block import Array
from ..declarations.keys import QUANTITIES

Group = tuple[int, Any, dict[str, Array]]
"""Its variant, which of the cases it has, and their numbers."""


def groups(design: Design, swept: Mapping[str, Any]) -> Iterator[Group]:
    """`swept` is from `design.columns`. Where one group has all the cases, they are a slice."""
    words = [swept[key] for key in design.options]
    numbers = {key: column for key, column in swept.items() if key not in design.options}
    in_use = (numbers[key] != QUANTITIES[key].default for key in numbers.keys() & STRUCTURAL)
    traits = [*words, *(used for used in in_use if used.any() != used.all())]
    if not traits:
        yield 0, slice(None), numbers
        return
    kinds = np.zeros(len(traits[0]), int)
    for trait in traits:
        kinds = np.unique(kinds * (trait.max() + 1) + trait, return_inverse=True)[1]
    for kind in range(kinds.max() + 1):
        cases = np.flatnonzero(kinds == kind)
        picks = [word[cases[0]] for word in words]
        variant = int(np.ravel_multi_index(picks, design.variant_shape)) if words else 0
        yield variant, cases, {key: column[cases] for key, column in numbers.items()}
