"""An invented tire rig, with the flaws of a real one, and tires to put on it."""

from dataclasses import dataclass, field
from itertools import product

import numpy as np
from scipy.signal import lfilter

from vehsim import load_tire

UNITS = {"ET": "s", "V": "kph", "SA": "deg", "IA": "deg", "P": "kPa", "FX": "N", "FY": "N"}
UNITS |= {"FZ": "N", "MZ": "N-m", "TSTC": "deg C", "SL": "none"}

# The range of each coefficient of a small racing tire.
# fmt: off
RANGES = {
    "PCX1": (1.35, 1.75), "PDX1": (1.8, 2.8), "PDX2": (-0.45, -0.1), "PDX3": (4, 18),
    "PEX1": (-0.6, 0.4), "PEX2": (-0.3, 0.3), "PEX4": (-0.3, 0.3), "PKX1": (45, 70),
    "PKX3": (-0.5, 0), "PHX1": (-0.003, 0.003), "PVX1": (-0.06, 0.06), "PPX1": (-0.9, 0),
    "PPX2": (-0.5, 0.8), "PPX3": (-0.5, -0.1), "PPX4": (-0.6, 0.1), "RBX1": (10, 22),
    "RBX2": (5, 18), "RCX1": (0.9, 1.1), "REX1": (-0.5, 0.3), "RHX1": (-0.004, 0.004),
    "PCY1": (1.3, 1.6), "PDY1": (1.9, 2.7), "PDY2": (-0.45, -0.1), "PDY3": (3, 15),
    "PEY1": (-0.6, 0.3), "PEY2": (-0.3, 0.3), "PEY3": (-0.2, 0.2), "PKY1": (-55, -40),
    "PKY2": (1.3, 2), "PKY3": (0, 1.5), "PKY6": (-4, -1), "PHY1": (-0.003, 0.003),
    "PVY1": (-0.05, 0.05), "PVY3": (-1, 0), "PPY1": (-0.2, 0.5), "PPY2": (0.3, 1.2),
    "PPY3": (-0.35, -0.05), "PPY4": (-0.5, 0.1), "RBY1": (8, 18), "RBY2": (5, 14),
    "RCY1": (0.9, 1.1), "REY1": (-0.3, 0.3), "RHY1": (-0.005, 0.005), "RVY1": (-0.03, 0.03),
    "RVY4": (5, 30), "RVY5": (1.5, 2), "RVY6": (5, 20), "QBZ1": (6, 13), "QBZ2": (-2, 1),
    "QBZ9": (5, 30), "QCZ1": (1.1, 1.5), "QDZ1": (0.09, 0.16), "QDZ2": (-0.03, 0.01),
    "QDZ6": (-0.005, 0.005), "QDZ8": (-1, -0.2), "QEZ1": (-2, 0.3), "PPZ1": (0.3, 0.9),
    "SSZ1": (-0.02, 0.02), "SSZ2": (-0.05, 0.05),
}
# fmt: on
NOMINALS = {"FNOMIN": 800, "NOMPRES": 83e3, "UNLOADED_RADIUS": 0.23}
WARM_UP = (0.78, 0.82, 0.86, 0.89, 0.92)


def random_coefficients(seed):
    rng = np.random.default_rng(seed)
    return NOMINALS | {name: rng.uniform(*ends) for name, ends in RANGES.items()}


def forces_of(coefficients, fz, kappa, alpha, gamma, pressure):
    """From the compiled tire, which takes one pressure: so between those of a grid."""
    fz, kappa, alpha, gamma, pressure = np.broadcast_arrays(fz, kappa, alpha, gamma, pressure)
    grid = np.unique(np.linspace(pressure.min(), pressure.max(), 12))
    total = 0
    for at, share in zip(grid, np.eye(len(grid)), strict=True):
        tire = load_tire({"version": 6.1, "coefficients": coefficients, "pressure": float(at)})
        total += np.interp(pressure, grid, share) * np.array(tire.forces(fz, kappa, alpha, gamma))
    return total


@dataclass
class Rig:
    """Set points in N, kPa and degrees. `rows` is a sweep's length, and `lag` a share of it."""

    coefficients: dict
    loads: tuple = (890, 670, 220, 1110)
    pressures: tuple = (83, 69, 97)
    cambers: tuple = (0, 2, 4)
    rows: int = 80
    lag: float = 0.008
    noise: float = 1.0
    warm_up: tuple = WARM_UP
    rng: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))

    @property
    def conditions(self):
        return [(fz, p, ia) for p, ia, fz in product(self.pressures, self.cambers, self.loads)]

    def drive(self, angles=(0, -3, -6), reach=0.22):
        slip = reach * self._cycle([0, 1, -1, 0])
        plan = [(self.conditions[0], slip, 0, grip) for grip in self.warm_up * (0 in angles)]
        return self.run(plan + [(at, slip, a, 1) for a in angles for at in self.conditions])

    def corner(self, reach=12):
        angle = reach * self._cycle([0, -1 / 3, 1, -1, 1 / 4])
        plan = [(self.conditions[0], 0, angle, grip) for grip in self.warm_up]
        return self.run(plan + [(at, 0, angle, 1) for at in self.conditions])

    def _cycle(self, corners):
        travel = np.append(0, np.cumsum(abs(np.diff(corners))))
        return np.interp(np.linspace(0, travel[-1], self.rows), travel, corners)

    def _wander(self, count, size, rows):
        drift = lfilter([1], [1, 1 / rows - 1], self.rng.normal(size=count))
        return self.noise * size * drift / drift.std()

    def run(self, plan):
        """Columns in SAE axes, for a plan of (set points, slip, angle, grip).

        The rig ramps from each sweep to the next, and lifts the tire to change its pressure.
        """
        parts, pause = [], max(4, self.rows // 10)
        for (fz, pressure, camber), slip, angle, grip in plan:
            sweep = np.array(np.broadcast_arrays(fz, pressure, camber, slip, angle, grip), float).T
            if parts:
                parts.append(np.linspace(parts[-1][-1], sweep[0], pause))
                if parts[-1][0, 1] != pressure:
                    parts[-1] = np.repeat(parts[-1], 5, axis=0) * [0, 1, 1, 0, 0, 1]
            parts.append(sweep)
        fz, pressure, camber, slip, angle, grip = np.vstack(parts).T
        count = len(fz)
        fz = fz * (1 + self._wander(count, 0.02, self.rows / 4)) + self._wander(count, 20, 2)
        pressure = pressure + self._wander(count, 0.9, 2 * self.rows)
        camber = camber + self._wander(count, 0.04, self.rows)
        kept = self.lag * self.rows / (1 + self.lag * self.rows)
        kappa, alpha = (lfilter([1 - kept], [1, -kept], x) for x in (slip, -np.radians(angle)))
        forces = forces_of(self.coefficients, fz, kappa, alpha, np.radians(camber), 1e3 * pressure)
        fx, fy, mz = forces * grip * (1 + self._wander(count, 0.008, self.rows))
        sensed = {"V": (40.2, 0.1), "SA": (angle, 0.02), "IA": (camber, 0.01), "P": (pressure, 0.2)}
        sensed |= {"FX": (fx, 35), "FY": (-fy, 30), "FZ": (-fz, 10), "MZ": (-mz, 2)}
        sensed |= {"TSTC": (150 * grip - 95, 0.5), "SL": (slip, 0.001 * slip.any())}
        return {"ET": 0.01 * np.arange(count)} | {
            name: value + self.rng.normal(0, self.noise * size, count)
            for name, (value, size) in sensed.items()
        }


def save_run(name, columns):
    header = ["An invented tire", "\t".join(columns), "\t".join(UNITS[key] for key in columns)]
    table = np.column_stack(list(columns.values()))
    np.savetxt(name, table, "%.4f", "\t", header="\n".join(header), comments="")
    return name


def worst_errors(fit, truth, conditions):
    """Against `truth(fz, kappa, alpha, gamma, pressure)`, at any condition, as shares of a peak."""
    kappa, alpha = np.linspace(-0.2, 0.2, 81), np.radians(np.linspace(-12, 12, 81))
    both = kappa[:, None], np.radians([3, 6])
    errors = {"peak_fx": [], "peak_fy": [], "combined": [], "mz": []}
    for pressure in {pressure for _, pressure, _ in conditions}:
        stated = {"pressure": 1e3 * pressure} if fit.version == "6.1" else {}
        tire = load_tire({"version": fit.version, "coefficients": fit.coefficients} | stated)
        fz, gamma = np.array([(c[0], np.radians(c[2])) for c in conditions if c[1] == pressure]).T
        fz, gamma = fz[:, None, None], gamma[:, None, None]
        (fx, true_fx), (fy, true_fy), (mixed, true_mixed) = (
            (np.array(tire.forces(fz, *slips, gamma)), truth(fz, *slips, gamma, 1e3 * pressure))
            for slips in ((kappa, 0), (0, alpha), both)
        )
        peaks = np.array([abs(true_fx[0]).max(axis=(1, 2)), abs(true_fy[1]).max(axis=(1, 2))])
        errors["peak_fx"] += [*abs(abs(fx[0]).max(axis=(1, 2)) / peaks[0] - 1)]
        errors["peak_fy"] += [*abs(abs(fy[1]).max(axis=(1, 2)) / peaks[1] - 1)]
        errors["combined"] += [*(abs(mixed - true_mixed)[:2].max(axis=(2, 3)) / peaks).ravel()]
        errors["mz"].append(abs(fy[2] - true_fy[2]).max() / abs(true_fy[2]).max())
    return {name: float(np.max(values)) for name, values in errors.items()}
