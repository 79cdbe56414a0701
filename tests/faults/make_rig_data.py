"""Write drive.dat and corner.dat: an invented tire, laid out as a Formula SAE rig run, in SAE axes.

The truth at 900 N, 83 kPa and no camber: PDX1 2.5, PDX2 -0.3, PDX3 12, PCX1 1.55, PKX1 50,
PPX1 -0.5, PPX3 -0.35, RBX1 12, PDY1 2.45, PCY1 1.45, RBY1 9. Each run begins with cold sweeps that
grip a fifth less, and forces lag the slips.
"""

import numpy as np
from scipy.signal import lfilter

rng, ROWS = np.random.default_rng(1), 100
UNITS = {
    "ET": "s",
    "V": "kph",
    "SA": "deg",
    "IA": "deg",
    "P": "kPa",
    "FX": "N",
    "FY": "N",
    "FZ": "N",
    "MZ": "N-m",
    "TSTC": "deg C",
    "SL": "none",
}


def magic(x, stiffness, c, d, e):
    u = stiffness / (c * d) * x
    return d * np.sin(c * np.arctan(u - e * (u - np.arctan(u))))


def sweep(load, pressure, camber, angle=0.0, slip=0.0, grip=1.0):
    one = np.ones(ROWS)
    fz = load + rng.normal(0, 25, ROWS)
    dfz, dp, gamma = fz / 900 - 1, pressure / 83 - 1, np.radians(camber)
    kappa, alpha = (lfilter([0.45], [1, -0.55], a * one) for a in (slip, np.radians(angle)))
    fx = magic(
        kappa,
        fz * 50 * np.exp(-0.2 * dfz) * (1 - 0.5 * dp),
        1.55,
        grip * fz * (2.5 - 0.3 * dfz) * (1 - 0.35 * dp) * (1 - 12 * gamma**2),
        0.3,
    ) * np.cos(np.arctan(12 * alpha))
    fy = -magic(
        alpha,
        38 * 900 * np.sin(2 * np.arctan(fz / 1500)) * (1 - 0.3 * dp),
        1.45,
        grip * fz * (2.45 - 0.3 * dfz) * (1 - 0.3 * dp),
        0.2,
    ) * np.cos(np.arctan(9 * kappa))
    mz = -0.03 * fy * np.cos(1.1 * np.arctan(9 * alpha)) * np.cos(alpha)
    noisy = [(angle, 0.01), (camber, 0.01), (pressure, 0.3), (fx, 35), (fy, 30), (-fz, 0), (mz, 2)]
    return np.column_stack(
        [
            40.2 * one,
            *(a + rng.normal(0, s, ROWS) for a, s in noisy),
            (55 if grip == 1 else 28) * one,
            slip * one,
        ]
    )


def save(name, sweeps):
    rows = np.vstack(sweeps)
    header = "\n".join(["An invented tire", "\t".join(UNITS), "\t".join(UNITS.values())])
    np.savetxt(
        name,
        np.column_stack([np.arange(len(rows)) * 0.01, rows]),
        "%.4f",
        "\t",
        header=header,
        comments="",
    )


there_and_back = np.interp(np.linspace(0, 4, ROWS), [0, 1, 3, 4], [0, 1, -1, 0])
conditions = [
    (load, p, camber)
    for p in (83, 69, 97, 55)
    for camber in (0, 2, 4)
    for load in (900, 670, 1100, 220)
]
save(
    "drive.dat",
    [sweep(1100, 83, 0, slip=0.2 * there_and_back, grip=0.8) for _ in range(8)]
    + [sweep(*c, angle, 0.2 * there_and_back) for angle in (0, -3, -6) for c in conditions],
)
save(
    "corner.dat",
    [sweep(1100, 83, 0, 12 * there_and_back, grip=0.8) for _ in range(8)]
    + [sweep(*c, 12 * there_and_back) for c in conditions],
)
