"""Roots and maxima of a function of one variable, under masks.

Each takes `function(context, x)`. A lane that has finished stands still while the others go on, so
its answer does not depend on them.
"""

from collections.abc import Callable
from typing import TypeVar

from ..jit import kernel
from .primitives import any_of, copysign, maximum, minimum, negated, select

C = TypeVar("C")

MOST_BRENT_ITERATIONS = 100
MOST_CLIMBS = 5


@kernel
def _at_least(step: float, tolerance: float, direction: float) -> float:
    return copysign(maximum(abs(step), 0.5 * tolerance), direction)


@kernel
def brent(
    function: Callable[[C, float], float],
    context: C,
    previous: float,
    f_previous: float,
    x: float,
    f: float,
    tolerance: float,
    f_tolerance: float,
) -> tuple[float, float]:
    """A root between `previous` and `x` by Brent's method, and how many calls it took.

    It stops when the bracket is within `tolerance` or |f| within `f_tolerance`. The root is the
    point of the last call. Brent, Algorithms for Minimization without Derivatives (1973), ch. 4.
    """
    active = abs(f) > f_tolerance
    if not any_of(active):
        return x, 0.0

    # The first step, a secant from the better end, is often the last and needs little of the loop.
    swap = active & (abs(f_previous) < abs(f))
    other, f_other = select(swap, x, previous), select(swap, f, f_previous)
    previous, f_previous = select(swap, previous, x), select(swap, f_previous, f)
    earlier_step = other - previous
    step = f_previous * earlier_step / (f_previous - f_other)
    root = x = select(active, previous + _at_least(step, tolerance, earlier_step), previous)
    f, calls = function(context, root), select(active, 1.0, 0.0)
    active = active & (abs(f) > f_tolerance)
    if not any_of(active):
        return root, calls

    for _ in range(MOST_BRENT_ITERATIONS):
        if not any_of(active):
            break
        crossed = f * f_previous < 0.0
        other, f_other = select(crossed, previous, other), select(crossed, f_previous, f_other)
        step = select(crossed, x - previous, step)
        earlier_step = select(crossed, x - previous, earlier_step)

        swap = abs(f_other) < abs(f)
        previous, f_previous = select(swap, x, previous), select(swap, f, f_previous)
        x, other = select(swap, other, x), select(swap, x, other)
        f, f_other = select(swap, f_other, f), select(swap, f, f_other)
        half = 0.5 * (other - x)

        # The secant through two points, or the inverse quadratic through three.
        rise, run = f_previous - f, previous - x
        other_rise, other_run = f_other - f, other - x
        quadratic = f_other * other_rise * run - f_previous * rise * other_run
        secant = previous == other
        trial = (-f * select(secant, run, quadratic)) / (
            rise * select(secant, 1.0, other_rise * (f_other - f_previous))
        )
        trusted = (abs(earlier_step) > 0.5 * tolerance) & (abs(f) < abs(f_previous))
        reach = minimum(abs(earlier_step), 3.0 * abs(half) - 0.5 * tolerance)
        trusted = trusted & (2.0 * abs(trial) < reach) & (trial * half > 0.0)
        earlier_step, step = select(trusted, step, half), select(trusted, trial, half)

        previous, f_previous = x, f
        x = x + _at_least(step, tolerance, half)
        root = select(active, x, root)
        calls += select(active, 1.0, 0.0)
        f = function(context, root)
        active = active & (abs(f) > f_tolerance) & (abs(half) > 0.5 * tolerance)
    return root, calls


@kernel
def maximise(
    function: Callable[[C, float], float],
    context: C,
    nodes: tuple[float, ...],
    samples: list[float],
    floor: float,
) -> tuple[float, float]:
    """Where a sampled function is highest, and its value, by successive parabolas.

    A summit that cannot rise above `floor` is not refined.
    """
    a, b, c = nodes[0], nodes[1], nodes[2]
    fa, fb, fc = samples[0], samples[1], samples[2]
    for i in range(3, len(nodes)):
        onward = maximum(fc, samples[i]) > maximum(fa, fb)
        onward = onward & ((c == nodes[i - 1]) | (samples[i] > fc))
        a, fa = select(onward, nodes[i - 2], a), select(onward, samples[i - 2], fa)
        b, fb = select(onward, nodes[i - 1], b), select(onward, samples[i - 1], fb)
        c, fc = select(onward, nodes[i], c), select(onward, samples[i], fc)

    best = maximum(fb, maximum(fa, fc))
    for _ in range(MOST_CLIMBS):
        slope = (fb - fa) / (b - a)
        bend = ((fc - fb) / (c - b) - slope) / (c - a)
        vertex = 0.5 * (a + b - slope / bend)
        gain = fa + (vertex - a) * (slope + bend * (vertex - b)) - best
        climbing = (bend < 0.0) & (vertex > a) & (vertex < c)
        climbing = climbing & (gain > 1e-10 * abs(best)) & (best + 4.0 * gain > floor)
        if not any_of(climbing):
            break
        value = function(context, select(climbing, vertex, b))
        before = vertex < b
        left, f_left = select(before, vertex, b), select(before, value, fb)
        right, f_right = select(before, b, vertex), select(before, fb, value)
        keep_left = climbing & (maximum(fa, f_left) > maximum(f_right, fc))
        keep_right = climbing & negated(keep_left)
        a, fa = select(keep_right, left, a), select(keep_right, f_left, fa)
        c, fc = select(keep_left, right, c), select(keep_left, f_right, fc)
        b = select(keep_left, left, select(keep_right, right, b))
        fb = select(keep_left, f_left, select(keep_right, f_right, fb))
        best = maximum(fb, maximum(fa, fc))
    return select(fb == best, b, select(fa == best, a, c)), best
