"""Questions that take many runs: sweeps, stiffness, optimisation, calibration and sensitivity."""
