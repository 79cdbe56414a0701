"""vehsim beside other solvers: one core, equal accuracy, one run. docs/speed.md has the method."""

import argparse
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import rivals
from racing import ALL, FEW, Entrant, Runner, cpu_seconds, in_turn, tuned
from rival_cars import cars_of
from workloads import REFERENCE, STATES, WORKLOADS, Workload

import vehsim

TARGET = 1e-6
ONE_RUN = "one_run"
EXTRAS = {"one peak": "peak_slip", "one energy": "slip_loss"}


def some(work: Workload, cases: slice) -> dict[str, Any]:
    return {key: column[cases] for key, column in work.columns.items()}


def sweep_on_vehsim(work: Workload, method: str, cases: slice, rtol: float, atol: float) -> Runner:
    config = work.config(method=method, rtol=rtol, atol=atol)
    return partial(vehsim.simulate_many, config, some(work, cases), signals=STATES)


def sweep_on_rival(work: Workload, solve: Any, cases: slice, rtol: float, atol: float) -> Runner:
    return partial(solve, cars_of(work.values | some(work, cases)), work.times, rtol, atol)


def states_of(result: Any) -> Any:
    """(case, state, time)."""
    if isinstance(result, np.ndarray):
        return result
    return np.stack([np.atleast_2d(result[state]) for state in STATES], axis=1)


def within_target(exact: Any, cases: slice, result: Any) -> Any:
    exact = exact[cases]
    errors = abs(states_of(result) - exact) / np.nanmax(abs(exact), axis=2, keepdims=True)
    return np.where(np.isnan(exact), 0, errors).max(axis=(1, 2)) <= TARGET


def race(title: str, solvers: list[list[Entrant]], size: int) -> None:
    """Each solver enters one or more methods, and its best is shown. The first is the yardstick."""
    fields = [tuned(entrants) for entrants in solvers]
    settings = [setting for field in fields for setting in field]
    seconds = in_turn(partial(cpu_seconds, setting.runner()) for setting in settings)
    costs = iter(1e6 * seconds / [len(range(size)[setting.entrant.cases]) for setting in settings])
    best = [min(((next(costs), s) for s in field), key=lambda pair: pair[0]) for field in fields]
    print(f"\n{title:34}{'µs a case':>10}{'× first':>9}{'rtol':>9}{'atol':>9}")
    for cost, setting in best:
        name, (rtol, atol) = setting.entrant.name, setting.tolerances
        print(f"  {name:32}{cost:10.2f}{cost / best[0][0]:9.2f}{rtol:9.1e}{atol:9.1e}", flush=True)


def race_sweep(work: Workload, cyrk_methods: Iterable[str]) -> None:
    on_vehsim, on_rival = partial(sweep_on_vehsim, work), partial(sweep_on_rival, work)
    # The rivals share no code with vehsim, so by meeting the target they also vouch for this.
    exact = states_of(on_vehsim("Rodas5P", ALL, 1e-11, 1e-13)())

    def entrant(name: str, on: Callable[..., Runner], method: Any, cases: slice = ALL) -> Entrant:
        return Entrant(name, partial(on, method), partial(within_target, exact), cases)

    solvers = [
        [entrant("vehsim, Rodas5P", on_vehsim, "Rodas5P")],
        [
            entrant(f"CyRK's {method} in numba", on_rival, partial(rivals.cyrk, work.case, method))
            for method in cyrk_methods
        ],
    ]
    if work is REFERENCE:
        solvers.append([entrant("vehsim, Radau", on_vehsim, "Radau", FEW)])
        solvers.append([entrant("plain SciPy Radau", on_rival, rivals.plain_scipy, FEW)])
    race(f"A sweep of {work.case}", solvers, len(exact))


def time_extras(work: Workload) -> None:
    """The sweep as people run it: to the case's own stop, and with no trajectories."""
    config = vehsim.load(work.path, {"solver": {"method": "Rodas5P", "rtol": 1e-6}})
    sweep = partial(vehsim.simulate_many, config, work.columns)
    runners = [sweep, *(partial(sweep, metrics=[metric]) for metric in EXTRAS.values())]
    plain, *extras = in_turn(partial(cpu_seconds, runner) for runner in runners)
    costs = (f"{name} {cost / plain - 1:+.0%}" for name, cost in zip(EXTRAS, extras, strict=True))
    each = 1e6 * plain / len(sweep()["status"])
    print(f"  vehsim at rtol 1e-6, end values only: {each:.2f} µs a case; {', '.join(costs)}")


def race_one_run() -> None:
    def on_vehsim(method: str, _: slice, rtol: float, atol: float) -> Runner:
        return partial(vehsim.simulate, REFERENCE.config(method=method, rtol=rtol, atol=atol))

    def on_scipy(_: slice, rtol: float, atol: float) -> Runner:
        return partial(rivals.plain_scipy, cars_of(REFERENCE.values), REFERENCE.times, rtol, atol)

    exact = states_of(on_vehsim("Radau", ALL, 1e-12, 1e-14)())
    runners = {f"vehsim, {method}": partial(on_vehsim, method) for method in ("Radau", "Rodas5P")}
    solvers = [
        [Entrant(name, runner, lambda _, result: within_target(exact, ALL, result))]
        for name, runner in (runners | {"plain SciPy Radau": on_scipy}).items()
    ]
    race("One run of reference", solvers, 1)


if __name__ == "__main__":
    races = [*WORKLOADS, ONE_RUN]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("races", nargs="*", help=f"any of {', '.join(races)}; all by default")
    parser.add_argument("--every-method", action="store_true", help="of CyRK's; takes minutes")
    arguments = parser.parse_args()
    if unknown := set(arguments.races) - set(races):
        parser.error(f"there is no race {', '.join(unknown)}")
    for name in arguments.races or races:
        if name == ONE_RUN:
            race_one_run()
            continue
        work = WORKLOADS[name]
        race_sweep(work, rivals.CYRK_METHODS if arguments.every_method else work.cyrk_methods)
        time_extras(work)
