"""Taking one case through one of SciPy's solvers, a step at a time."""

import inspect
import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from ..declarations.block import Array
from ..declarations.methods import EXPLICIT, IMPLICIT
from ..declarations.outputs import FAILED
from ..declarations.states import ALL_STATES
from ..kernels.lanes.primitives import LANES
from ..kernels.solver import scipy_entries
from ..kernels.solver.block import RUNNING
from ..kernels.solver.rows import Trajectories
from ..kernels.solver.scipy_entries import JACOBIAN, RATES
from .job import Job
from .layout import rows_of

# Where in memory the first lane keeps these.
_NEXT_KNOT, _RTOL, _ATOL = LANES * rows_of(
    ["car.pieces.next_time", "car.solver.rtol", "car.solver.atol"]
)
_STATUS, _FACTORISATIONS = LANES * rows_of(["status", "effort.factorisations"])


def derivatives(job: Job, memory: Array, in_run: bool) -> tuple[Callable[[float, Any], Array], ...]:
    """The right-hand side and the Jacobian, as SciPy calls them."""
    count, empty, array = len(job.states), np.empty, np.array
    differentiate = scipy_entries.differentiate[job.build]

    def rhs(t: float, y: Any) -> Array:
        differentiate(memory, float(t), array(y, float), in_run, RATES, out := empty(count))
        return out

    def jacobian(t: float, y: Any) -> Array:
        differentiate(memory, float(t), array(y, float), in_run, JACOBIAN, out := empty(count**2))
        return out.reshape(count, count)

    return rhs, jacobian


def _skip_wrappers(solver: Any, rhs: Callable[..., Array]) -> None:
    """The same LAPACK routines without SciPy's checks, which cost more than so small a solve."""
    from scipy.linalg import lapack

    def factorise(matrix: Any) -> Any:
        solver.nlu += 1
        real = matrix.dtype.kind == "f"
        lu, pivots, _ = (lapack.dgetrf if real else lapack.zgetrf)(matrix, 1)
        return lapack.dgetrs if real else lapack.zgetrs, lu, pivots

    solver.fun, solver.lu = rhs, factorise
    solver.solve_lu = lambda factors, right: factors[0](factors[1], factors[2], right)[0]


@cache
def _takes_jacobian(solver_class: type) -> bool:
    constructors = filter(None, (vars(base).get("__init__") for base in solver_class.__mro__))
    return any("jac" in inspect.signature(constructor).parameters for constructor in constructors)


def _new_solver(job: Job, memory: Array, pace: float) -> Any:
    import scipy.integrate

    method, (t, *y) = job.method, memory[job.present[: 1 + len(job.states)]]
    solver_class = getattr(scipy.integrate, method) if isinstance(method, str) else method
    (rhs, jacobian), bound = derivatives(job, memory, True), memory[_NEXT_KNOT]
    sizes = np.array([ALL_STATES[name].default for name in job.states])
    options: dict[str, Any] = {"rtol": memory[_RTOL], "atol": memory[_ATOL] * sizes}
    if _takes_jacobian(solver_class):
        options["jac"] = jacobian
    # A one-step method can carry on at the pace that it had before the knot.
    if pace and method in ("Radau", *EXPLICIT):
        options["first_step"] = min(pace, bound - t)
    solver = solver_class(rhs, t, np.array(y), bound, **options)
    if method in IMPLICIT:
        _skip_wrappers(solver, rhs)
    return solver


def scipy_steps(job: Job, memory: Array, times: Array, kept: Trajectories) -> Iterator[None]:
    """Step a SciPy solver by name, or any `OdeSolver` class, restarting it at every knot."""
    scipy_entries.start_run[job.build](memory)
    yield
    # Radau's steps outgrow its cubic interpolant. The other methods take steps short enough.
    pace, checks_force = 0.0, job.method == "Radau"
    while memory[_STATUS] == RUNNING:
        solver, restart = _new_solver(job, memory, pace), False
        while memory[_STATUS] == RUNNING and not restart:
            solver.step()
            if solver.status == "failed" or not math.isfinite(sum(solver.y.tolist())):
                memory[_STATUS] = FAILED
                break
            nodes = solver.t_old + (solver.t - solver.t_old) * scipy_entries.DENSE_NODES
            samples = np.array(solver.dense_output()(nodes), order="C")
            restart, longest = scipy_entries.take_step[job.build](
                memory, float(solver.t), np.array(solver.y), samples, times, kept, checks_force
            )
            solver.max_step, pace = longest, min(longest, getattr(solver, "h_abs", 0.0))
            yield
        memory[_FACTORISATIONS] += solver.nlu
        # A solver refers to itself, and would hold the run's memory until the next collection.
        vars(solver).clear()
    scipy_entries.finish_run[job.build](memory, times, kept)
