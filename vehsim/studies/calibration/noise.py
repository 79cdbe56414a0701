"""What a fit's residual says about a log's noise."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...config.car.inputs import Table
from ...declarations.block import Array
from ...results.log_cover import EXACT

# Of a log's size: about the solver's own error, below which no noise can be measured.
QUIETEST = 1e-6
# The chance that pure noise is called a trend, and the deviations beyond which a sample is astray.
FALSE_ALARM, ASTRAY = 1e-3, 7.0
# A trend lies in this many of the slowest half-waves, or in those under a quarter of a hertz.
SLOW_WAVES, SLOW_WAVES_A_SECOND = 8, 0.5


@dataclass(frozen=True, eq=False)
class Noise:
    """Taken as stationary, but not as white: a logger's filter makes neighbouring samples alike."""

    log: Table
    residual: Array

    @cached_property
    def _size(self) -> float:
        return float(np.sqrt(np.mean(self.log.values**2))) or 1.0

    @cached_property
    def rms(self) -> float:
        return float(np.sqrt(np.mean(self.residual**2)))

    @cached_property
    def _autocovariance(self) -> Array:
        """Up to the first lag at which it is not positive, beyond which it is mostly chance."""
        count = len(self.residual)
        lags = np.fft.irfft(abs(np.fft.rfft(self.residual, 2 * count)) ** 2)[:count] / count
        lags[0] = max(lags[0], (QUIETEST * self._size) ** 2)
        return lags[: np.argmax(np.append(lags, 0) <= 0)]

    @property
    def _long_run_variance(self) -> float:
        return float(2 * self._autocovariance.sum() - self._autocovariance[0])

    @property
    def weight(self) -> float:
        """One over the deviation of white noise that would blur a slow signal as much."""
        return float(self._long_run_variance**-0.5)

    @property
    def independent_samples(self) -> float:
        return float(len(self.residual) * self._autocovariance[0] / self._long_run_variance)

    @property
    def degrees_of_freedom(self) -> float:
        """Of the estimate of this noise, which sums over lags on both sides."""
        return len(self.residual) / (2 * len(self._autocovariance) - 1)

    def covariance_along(self, slopes: Array) -> Array:
        """That of `slopes.T @ noise`, for slopes that are (sample, unknown)."""
        length = 2 * len(self.residual)
        spectrum = 2 * np.fft.fft(self._autocovariance, length).real - self._autocovariance[0]
        waves = np.fft.fft(slopes, length, axis=0)
        return np.asarray((waves.conj().T * spectrum.clip(0) @ waves).real / length)

    def _has_trend(self) -> bool:
        """Even filtered noise is as strong in the slowest waves as in those a little faster."""
        from scipy.fft import dct
        from scipy.special import fdtri

        seconds = np.ptp(self.log.knots) if self.log.axis == "time" else 0.0
        slow = min(max(SLOW_WAVES, int(SLOW_WAVES_A_SECOND * seconds)), len(self.residual) // 4)
        if not slow:
            return False
        power = dct(self.residual, norm="ortho")[: 4 * slow] ** 2
        most = fdtri(slow, 3 * slow, 1 - FALSE_ALARM)
        return bool(power[:slow].mean() > most * power[slow:].mean())

    def pattern(self) -> str | None:
        """How the residual differs from noise, if it does."""
        if self.rms < EXACT * self._size:
            return None
        worst = abs(self.residual).argmax()
        place = f"{self.log.knots[worst]:.4g} {'s' if self.log.axis == 'time' else 'm'}"
        if self._has_trend():
            return f"it has a trend, and is largest at {place}"
        # The upper decile, since a logger may read an exact 0 for as long as the car stands.
        deviation = max(np.quantile(abs(self.residual), 0.9) / 1.645, EXACT * self._size)
        if abs(self.residual[worst]) > ASTRAY * deviation:
            return f"a few samples lie far from the fit, and the farthest at {place}"
        return None
