"""Print the polynomial coefficients of `vehsim/kernels/lanes/maths.py`, lowest power first."""

from collections.abc import Callable

import mpmath as mp

mp.mp.dps = 60


def show(name: str, function: Callable[[mp.mpf], mp.mpf], span: list[mp.mpf], terms: int) -> None:
    coefficients, error = mp.chebyfit(function, span, terms, error=True)
    print(f"# Largest error of the fit: {mp.nstr(error, 2)}")
    print(f"{name} = ({', '.join(repr(float(c)) for c in reversed(coefficients))})")


def odd_tail(function: Callable[[mp.mpf], mp.mpf]) -> Callable[[mp.mpf], mp.mpf]:
    """P in function(x) = x + x³·P(x²)."""
    return lambda z: (function(mp.sqrt(z)) - mp.sqrt(z)) / mp.sqrt(z) ** 3


if __name__ == "__main__":
    tiny, half_ln2 = mp.mpf("1e-20"), mp.log(2) / 2
    show("ATAN_TAIL", odd_tail(mp.atan), [tiny, mp.tan(mp.pi / 8) ** 2], 10)
    show("SIN_TAIL", odd_tail(mp.sin), [tiny, (mp.pi / 2) ** 2], 8)
    show("EXP_TAIL", lambda x: (mp.expm1(x) - x) / x**2, [-half_ln2, half_ln2 + tiny], 10)
