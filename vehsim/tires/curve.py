"""The Magic Formula's general curve, and combined slip for any two pure curves."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..errors import InputError
from ..kernels.tire.curve import normalised_slips, shared_force
from ..kernels.tire.magic_formula import curve_force

PureCurve = Callable[[Any], Any]

# Wide enough for slip as a ratio or in percent, and for angles in radians or degrees.
FARTHEST_PEAK = 100.0


@dataclass(frozen=True)
class Curve:
    """D·sin(C·atan(B·x − E·(B·x − atan(B·x)))) + Sv, where x is the slip plus Sh.

    Call it with a slip, or an array of slips.
    """

    B: float
    C: float
    D: float
    E: float
    Sh: float = 0.0
    Sv: float = 0.0

    def __call__(self, slip: Any) -> Any:
        shifted: Any = np.asarray(slip, float) + self.Sh
        return curve_force((self.B, self.C, self.D, self.E, shifted, self.Sv))

    @classmethod
    def from_features(
        cls,
        peak: float,
        peak_at: float,
        slope: float,
        *,
        asymptote: float | None = None,
        shape: float | None = None,
    ) -> Self:
        """From the peak, where it is, the slope at 0, and either the asymptote or C itself."""
        if (asymptote is None) == (shape is None):
            raise InputError("give one of `asymptote` and `shape`")
        if not (peak_at > 0 and peak * slope > 0):
            raise InputError("peak_at must be above 0, and peak and slope of one sign")
        if asymptote is not None and abs(asymptote) < abs(peak):
            shape = 2 - 2 / math.pi * math.asin(asymptote / peak)
        if shape is None or shape <= 1:
            raise InputError(
                "a curve has a peak only if its asymptote is below it, so that C is above 1"
            )
        stiffness = slope / (shape * peak)
        u = stiffness * peak_at
        return cls(
            stiffness, shape, peak, (u - math.tan(math.pi / (2 * shape))) / (u - math.atan(u))
        )


def peak_slip_of(curve: PureCurve, farthest: float = FARTHEST_PEAK) -> float:
    """The slip at a curve's first peak on the side of `farthest`; that itself if it has none."""
    from scipy.optimize import minimize_scalar

    slips, origin = farthest * np.geomspace(1e-7, 1, 400), curve(0.0)
    falling = np.diff(abs(curve(slips) - origin)) < 0
    if not falling.any():
        return farthest
    top = int(falling.argmax())
    ends = sorted((slips[max(top - 1, 0)], slips[top + 1]))
    found = minimize_scalar(
        lambda slip: -abs(curve(slip) - origin), bounds=ends, options={"xatol": 1e-12}
    )
    return float(found.x)


def combine_slips(
    fx: PureCurve,
    fy: PureCurve,
    kappa: Any,
    alpha: Any,
    peak_kappa: float | None = None,
    peak_alpha: float | None = None,
) -> tuple[Any, Any]:
    """Fx and Fy by normalised slip, from any two pure curves. Peaks not given are found.

    `fx` is a function of the slip `kappa`, and `fy` of the slip angle `alpha`.
    """
    peaks = [peak or peak_slip_of(curve) for peak, curve in ((peak_kappa, fx), (peak_alpha, fy))]
    if FARTHEST_PEAK in peaks:
        raise InputError("a curve has no peak. Give peak_kappa and peak_alpha.")
    slips: Any = np.broadcast_arrays(np.asarray(kappa, float), np.asarray(alpha, float))
    kappa_read, alpha_read, x_share, y_share = normalised_slips(
        slips[0], slips[1], peaks[0], peaks[1]
    )
    return shared_force(fx(0.0), fx(kappa_read), x_share), shared_force(
        fy(0.0), fy(alpha_read), y_share
    )
