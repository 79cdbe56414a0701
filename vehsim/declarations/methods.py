"""The integrators, and their default tolerances."""

COMPILED = "Rodas5P"
IMPLICIT = ("Radau", "BDF")
EXPLICIT = ("RK45", "DOP853")

# The loosest that keep random cars' states within about 1e-5, and nearly all forces within 1e-3.
DEFAULT_RTOL = {
    "Radau": 1e-7,
    "BDF": 1e-8,
    "LSODA": 1e-8,
    "RK45": 1e-8,
    "DOP853": 1e-8,
    COMPILED: 1e-7,
}
METHODS = tuple(DEFAULT_RTOL)
ATOL_PER_RTOL = 0.01
# Past this many a run is costly, and most of all on SciPy's solvers, which restart at each knot.
MANY_KNOTS = 1_000
BASE_STEP_BUDGET, STEPS_PER_KNOT = 100_000.0, 100.0
# Below this rtol the budget grows as the fourth root, since a run's steps do.
BUDGETED_RTOL = 1e-8
