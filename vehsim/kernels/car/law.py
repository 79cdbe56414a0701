"""Runs a controller's law, which arrives as data: a new law compiles nothing."""

import math

from ...declarations import law
from ...declarations.block import Column
from ..jit import kernel
from ..lanes import libm
from ..lanes.primitives import floor, maximum, minimum, negated, select, spread, sqrt


@kernel
def run_law(operations: Column, size: int, registers: list[float]) -> None:
    """Carry out `size` numbers' worth of operations, each as Python does on floats."""
    fault = spread(0.0, registers[0])
    for i in range(0, size, law.OPERATION_SIZE):
        code, c = int(operations[i]), int(operations[i + 4])
        a, b = registers[int(operations[i + 2])], registers[int(operations[i + 3])]
        if code == law.ADD:
            value = a + b
        elif code == law.SUBTRACT:
            value = a - b
        elif code == law.MULTIPLY:
            value = a * b
        elif code == law.ABS:
            value = abs(a)
        elif code == law.MIN:
            value = minimum(b, a)  # Python keeps the first if either is NaN.
        elif code == law.MAX:
            value = maximum(b, a)
        elif code == law.LESS:
            value = select(a < b, 1.0, 0.0)
        elif code == law.LESS_OR_EQUAL:
            value = select(a <= b, 1.0, 0.0)
        elif code == law.EQUAL:
            value = select(a == b, 1.0, 0.0)
        elif code == law.SELECT:
            value = select(a == 0.0, registers[c], b)
        elif code == law.IF_FINITE:
            value = select(abs(a) < math.inf, b, 0.0)
        elif code == law.FAULT:
            value = fault
        else:
            if code == law.DIVIDE:
                value, raises = a / b, b == 0.0
            elif code <= law.MODULO:
                remainder = libm.fmod(a, b)
                wraps = ((remainder < 0.0) & (b > 0.0)) | ((remainder > 0.0) & (b < 0.0))
                if code == law.MODULO:
                    value = select(wraps, remainder + b, remainder)
                else:
                    # A whole number, but for rounding.
                    quotient = (a - remainder) / b - select(wraps, 1.0, 0.0)
                    value = floor(quotient) + select(quotient - floor(quotient) > 0.5, 1.0, 0.0)
                raises = b == 0.0
            elif code == law.SQRT:
                value, raises = sqrt(a), a < 0.0
            elif code == law.SIN:
                value, raises = libm.sin(a), abs(a) == math.inf
            else:
                value = libm.exp(a) if code == law.EXP else libm.power(a, b)
                raises = (abs(a) < math.inf) & negated(abs(value) < math.inf)
            fault = select(raises & (fault == 0.0), registers[c], fault)
        registers[int(operations[i + 1])] = value
