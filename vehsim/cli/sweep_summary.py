"""What the terminal says about a sweep."""

from typing import Any

from ..declarations.methods import COMPILED
from ..results.batch import Batch
from ..results.display import display_unit, in_a_sentence
from ..results.ranking import best_cases, headline
from .text import print_json, print_table

BEST_CASES = 5
# A second opinion that differs by more than this is worth a look.
DISAGREEMENT = 1e-3


def _print_second_opinion(notes: dict[str, Any]) -> None:
    difference, case = notes["largest_difference"], notes["most_different_case"]
    cases = "1 case" if notes["checked_cases"] == 1 else f"{notes['checked_cases']} cases"
    how = "at a far tighter tolerance" if notes.get("checked_on") == COMPILED else "on Radau"
    print(f"\nSecond opinion: {cases} ran again {how}.", end=" ")
    print(f"The largest difference is {difference:.1e}, in case {case}.")
    if difference > DISAGREEMENT:
        print("That is large: the case may be on a knife edge, or solver.rtol too loose.")


def print_sweep(batch: Batch, as_json: bool) -> None:
    (metric, sign), counts, notes = headline(batch), batch.counts(), batch.attributes
    cases, lacking = best_cases(batch, metric, sign, BEST_CASES)
    samples = [name for name in batch.metrics if name == metric.replace("rmse_", "samples_")]
    names = list(dict.fromkeys([metric, *samples, *batch.design.keys, *batch.design.metrics]))
    best = {i: {name: batch.part(name, slice(i, i + 1)).item() for name in names} for i in cases}
    if as_json:
        ranked = [{"case": i} | values for i, values in best.items()]
        print_json(cases=len(batch), method=batch.method, outcomes=counts, best=ranked, **notes)
        return
    outcomes = ", ".join(f"{name} {count:,}" for name, count in counts.items())
    print(f"{len(batch):,} cases on {batch.method}. They ended by: {outcomes}.")
    if lacking:
        why = ", or ended too early for it to compare" if metric.startswith("rmse_") else ""
        print(f"{lacking:,} ran without lifting but have no {metric}{why}.")
    if best:
        print(f"\n{'Least' if sign > 0 else 'Most'} {in_a_sentence(metric)}:")
        units = {name: display_unit(name) for name in names}
        rows = ([str(i), *(units[n].convert(best[i][n]) for n in names)] for i in best)
        print_table(rows, ["case", *(units[name].after(name) for name in names)])
    if notes.get("checked_cases"):
        _print_second_opinion(notes)
