"""Sobol and random samples, any part of which can be drawn without the rest."""

import warnings
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ...declarations.block import Array

Indices = NDArray[np.int64]

BLOCK_BITS, SOBOL_BITS = 12, 30
BLOCK = 2**BLOCK_BITS


@dataclass(frozen=True)
class Distribution:
    """Uniform between `low` and `high`, or normal (mean, deviation) and cut there."""

    low: float
    high: float
    normal: tuple[float, float] | None = None

    def quantile(self, share: Array) -> Array:
        if self.normal is None:
            return self.low + share * (self.high - self.low)
        from scipy.special import ndtr, ndtri

        mean, deviation = self.normal
        below, above = ndtr((np.array([self.low, self.high]) - mean) / deviation)
        values: Array = mean + deviation * ndtri(below + share * (above - below))
        return values.clip(self.low, self.high)


@lru_cache(maxsize=4)
def _sobol_basis(width: int, seed: int, block_bits: int) -> tuple[Indices, list[Indices]]:
    """The first block of points as integers, and what each bit of a block's number flips in them.

    The sequence is linear in the bits of its index. Skipping ahead in SciPy instead would make a
    sweep's time grow with the square of its size.
    """
    from scipy.stats import qmc

    engine = qmc.Sobol(width, bits=SOBOL_BITS, rng=seed)

    def draw(count: int) -> Indices:
        with warnings.catch_warnings(action="ignore"):
            return np.array(engine.random(count) * 2**SOBOL_BITS, np.int64)

    first, flips = draw(BLOCK), []
    for bit in range(block_bits):
        engine.fast_forward((BLOCK << bit) - engine.num_generated)
        flips.append(draw(1)[0] ^ first[0])
    return first, flips


@dataclass(frozen=True)
class Sample:
    method: str
    count: int
    seed: int
    parameters: dict[str, Distribution]

    def _block(self, number: int) -> Array:
        width = len(self.parameters)
        if self.method == "random":
            return np.random.default_rng([self.seed, number]).random((BLOCK, width))
        points, flips = _sobol_basis(width, self.seed, ((self.count - 1) // BLOCK).bit_length())
        chosen = np.array([flip for bit, flip in enumerate(flips) if number >> bit & 1], np.int64)
        return np.asarray((points ^ np.bitwise_xor.reduce(chosen)) / 2**SOBOL_BITS)

    def columns(self, index: Indices) -> dict[str, Array]:
        numbers, blocks = np.unique(index // BLOCK, return_inverse=True)
        points = np.array([self._block(number) for number in numbers])[blocks, index % BLOCK]
        return {
            key: distribution.quantile(shares)
            for (key, distribution), shares in zip(self.parameters.items(), points.T, strict=True)
        }
