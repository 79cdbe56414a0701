"""What the terminal says about a stiffness study."""

import math

from ..declarations.outputs import EFFORT
from ..results.names import labelled
from ..results.stiffness import Stiffness
from ..results.stiffness_parts import OUT_OF_BUDGET, Diagnosis, Trial, Variation
from .text import attributes, print_json, print_table

MOST_STRETCHES = 5
COUNTS = ("steps", "rhs_calls", *EFFORT)


def _print_diagnosis(diagnosis: Diagnosis, reference_error: float) -> None:
    rate, forced = diagnosis.fastest_eigenvalue, diagnosis.explicit_steps
    scale = f", a time scale of {-1 / rate:.3g} s" if rate < 0 else ""
    stretches = [f"{start:.4g} to {end:.4g} s" for start, end in diagnosis.unstable]
    if len(stretches) > MOST_STRETCHES:
        stretches[MOST_STRETCHES:] = ["..."]
    modes = diagnosis.oscillations
    ringing = [f"{mode.frequency:.3g} Hz, damping ratio {mode.damping_ratio:.2g}" for mode in modes]
    confirmed = f"confirms it to {reference_error:.1e}"
    if math.isnan(reference_error):
        confirmed = "did not finish, so it is not confirmed"
    facts = {
        "Fastest eigenvalue": f"{rate:.5g} 1/s at {diagnosis.fastest_at:.4g} s{scale}",
        "∫|λ|dt": f"{diagnosis.decay_integral:.4g}",
        "Steps that it forces": ", ".join(f"{name} {steps:,}" for name, steps in forced.items()),
        "Oscillates": f"{'; '.join(ringing)} (at {modes[0].time:.4g} s)" if modes else "no",
        "Unstable": ", ".join(stretches) or "never",
        "Reference": f"a second method {confirmed}",
    }
    print(diagnosis.verdict, end="\n\n")
    print_table(facts.items())


def _print_trials(trials: list[Trial]) -> None:
    rows: list[list[object]] = []
    for i, trial in enumerate(trials):
        name = [trial.method, f"{trial.rtol:.0e}"]
        if trial.finished:
            costs = [f"{trial.error:.1e}", f"{trial.force_error:.1e}", f"{1e3 * trial.seconds:.3g}"]
            rows.append([*name, *costs, *(getattr(trial, count) for count in COUNTS)])
        # Of the trials that were never begun, only the first is shown.
        elif trial.steps or trials[i - 1].finished:
            rows.append([*name, "out of budget" if trial.status == OUT_OF_BUDGET else trial.status])
    counts = [count.replace("_", " ") for count in COUNTS]
    print_table(rows, ["method", "rtol", "error", "force error", "ms", *counts])


def _print_variation(varied: Variation) -> None:
    columns = {
        labelled(varied.key): varied.values,
        "fastest λ (1/s)": varied.fastest_eigenvalue,
        "∫|λ|dt": varied.decay_integral,
        **{f"{name} ms": 1e3 * varied.seconds[:, i] for i, name in enumerate(varied.methods)},
    }
    print_table(zip(*columns.values(), strict=True), list(columns), digits=4)
    print(varied.crossover, end="\n\n")


def _print_advice(advice: Trial | None, accuracy: float) -> None:
    if advice is None:
        print(f"No solver was shown to reach {accuracy:g}. Loosen --accuracy, or raise --budget.")
        return
    result = f"it gave {advice.error:.1e} in {1e3 * advice.seconds:.3g} ms"
    print(f"Fastest way to an error under {accuracy:g} ({result}):\n")
    print(
        f"solver:\n  method: {advice.method}\n  rtol: {advice.rtol:.1e}\n  atol: {advice.atol:.1e}"
    )


def print_stiffness(study: Stiffness, as_json: bool) -> None:
    diagnosis, varied = study.diagnosis, study.variation
    if as_json:
        print_json(
            **attributes(diagnosis, "verdict level cause fastest_eigenvalue fastest_at"),
            **attributes(diagnosis, "decay_integral explicit_steps oscillations unstable"),
            **attributes(study, "accuracy reference_error advice"),
            solvers=study.trials,
            variation=varied and vars(varied) | {"crossover": varied.crossover},
        )
        return
    _print_diagnosis(diagnosis, study.reference_error)
    print()
    _print_trials(study.trials)
    print()
    if varied:
        _print_variation(varied)
    _print_advice(study.advice, study.accuracy)
