"""The linear system of a Rosenbrock stage: (I/(γh) − J)·k = right."""

from typing import Annotated

from ...declarations.states import MOST_STATES, POSITION, SPEED, WHEEL_ANGLE, WHEEL_SPEED
from ..car.block import Car
from ..car.states import Packed
from ..jit import inlined_kernel, kernel
from ..lanes.primitives import fma
from .jacobian import Jacobian, coupled, coupled_count

Matrix = Annotated[list[Packed], MOST_STATES]


@kernel
def invert(car: Car, jacobian: Jacobian, gamma_h: float, matrix: list[list[float]]) -> None:
    """The inverse on the coupled states, with x and φ eliminated, by Gauss and Jordan's method.

    Lanes cannot swap rows, and need not: a car dissipates, so the diagonal makes good pivots.
    """
    count, diagonal = coupled_count(car), 1.0 / gamma_h
    for i in range(count):
        for j in range(count):
            matrix[i][j] = -jacobian.by_state[coupled(j)][coupled(i)]
        if car.uses.distance:
            matrix[i][0] = fma(-gamma_h, jacobian.by_state[POSITION][coupled(i)], matrix[i][0])
        matrix[i][i] += diagonal
    for pivot in range(count):
        scale = 1.0 / matrix[pivot][pivot]
        matrix[pivot][pivot] = 1.0
        for j in range(count):
            matrix[pivot][j] *= scale
        for i in range(count):
            if i != pivot:
                share = -matrix[i][pivot]
                matrix[i][pivot] = 0.0
                for j in range(count):
                    matrix[i][j] = fma(share, matrix[pivot][j], matrix[i][j])


@inlined_kernel
def solve(
    car: Car,
    jacobian: Jacobian,
    gamma_h: float,
    inverse: list[list[float]],
    right: list[float],
    k: list[float],
) -> None:
    count = coupled_count(car)
    if car.uses.distance:
        for i in range(count):
            n = coupled(i)
            right[n] = fma(gamma_h * right[POSITION], jacobian.by_state[POSITION][n], right[n])
    for i in range(count):
        total = inverse[i][0] * right[SPEED]
        for j in range(1, count):
            total = fma(inverse[i][j], right[coupled(j)], total)
        k[coupled(i)] = total
    k[POSITION] = gamma_h * (right[POSITION] + k[SPEED])
    k[WHEEL_ANGLE] = gamma_h * (right[WHEEL_ANGLE] + k[WHEEL_SPEED])
