"""Finding each solver's tolerances, and timing solvers in turn. docs/speed.md has the method."""

import time
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

SHARE = 0.99
LADDER = 1e-1 * 10 ** (-np.arange(39) / 4)
SECONDS_A_TURN, MOST_ROUNDS, LEAST_ROUNDS, SECONDS_OF_ROUNDS = 0.1, 15, 3, 6
ALL, FEW = slice(None), slice(3, None, 17)

Runner = Callable[[], Any]


class Entrant(NamedTuple):
    """`runner(cases, rtol, atol)` prepares a call, and `meets(cases, result)` judges each case."""

    name: str
    runner: Callable[[slice, float, float], Runner]
    meets: Callable[[slice, Any], Any]
    cases: slice = ALL


class Setting(NamedTuple):
    entrant: Entrant
    atol_share: float
    rung: int

    @property
    def tolerances(self) -> tuple[float, float]:
        return LADDER[self.rung], LADDER[self.rung] * self.atol_share

    def runner(self, cases: slice | None = None) -> Runner:
        return self.entrant.runner(cases or self.entrant.cases, *self.tolerances)


def cpu_seconds(run: Runner) -> float:
    timings: list[float] = []
    while sum(timings) < SECONDS_A_TURN:
        started = time.thread_time()
        run()
        timings.append(time.thread_time() - started)
    return min(timings)


def in_turn(timers: Iterable[Callable[[], float]]) -> Any:
    """The least that each timer gives, as they take turns."""
    timers, rounds, deadline = list(timers), [], time.monotonic() + SECONDS_OF_ROUNDS
    while len(rounds) < (MOST_ROUNDS if time.monotonic() < deadline else LEAST_ROUNDS):
        rounds.append([timer() for timer in timers])
    return np.min(rounds, axis=0)


def _passes(entrant: Entrant, atol_share: float, cases: slice, rung: int) -> bool:
    result = Setting(entrant, atol_share, rung).runner(cases)()
    return bool(np.mean(entrant.meets(cases, result)) >= SHARE)


def _confirmed(guess: Setting) -> Setting | None:
    """Walk from a guess to the loosest rung that all the cases pass."""
    passes = partial(_passes, guess.entrant, guess.atol_share, guess.entrant.cases)
    rung = guess.rung
    if passes(rung):
        while rung > 0 and passes(rung - 1):
            rung -= 1
    else:
        rung = next(filter(passes, range(rung + 1, len(LADDER))), None)
    return None if rung is None else Setting(guess.entrant, guess.atol_share, rung)


def tuned(entrants: Iterable[Entrant], atol_shares: Iterable[float] = (1, 0.01)) -> list[Setting]:
    """The two best settings of one solver, whose methods are `entrants`.

    Bisection on a few cases ranks the settings, and the best two are then confirmed on all.
    """
    guesses = []
    for entrant in entrants:
        for share in atol_shares:
            passes = partial(_passes, entrant, share, FEW)
            # A few cases may hold one that differs at any tolerance; all of them then decide.
            rung = min(bisect_left(range(len(LADDER)), True, key=passes), len(LADDER) - 1)
            guesses.append(Setting(entrant, share, rung))
    guesses.sort(key=lambda guess: cpu_seconds(guess.runner(FEW)))
    settings = [setting for setting in map(_confirmed, guesses[:2]) if setting]
    if not settings:
        raise SystemExit(f"{guesses[0].entrant.name} misses the target at every tolerance")
    return settings
