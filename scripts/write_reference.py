"""Prints docs/reference.md from the declarations."""

from collections.abc import Iterable, Iterator

from vehsim.config import limits
from vehsim.declarations import outputs
from vehsim.declarations.block import Choice, Quantity, declared, fields
from vehsim.declarations.coefficients import SECTIONS
from vehsim.declarations.keys import INPUT_KEYS
from vehsim.declarations.methods import ATOL_PER_RTOL, DEFAULT_RTOL
from vehsim.declarations.parameters import Parameters

OTHER_KEYS = {
    "base": "Another config, or a result file, to start from",
    "output.interval": "Seconds between rows; 0.01 unless `times` or `steps` is given",
    "output.times": "The times of the rows",
    "output.steps": "`true` for a row after each of the solver's steps",
    "report.distances": "Positions that give `time_to_75m` and `speed_at_75m`",
    "report.speeds": "Speeds that give `time_to_10mps` and `distance_to_10mps`",
    "measured.SIGNAL": "A table over time that gives `rmse_SIGNAL`: see [calibration](studies.md)",
    "sweep": "`grid`, `sample`, `table`, `signals` and `metrics`: see [sweeps](sweeps.md)",
}
OUTPUTS = {
    "Signals": outputs.SIGNALS,
    "Metrics that every batch keeps": outputs.TOTALS,
    "Metrics that a batch keeps if asked": outputs.EXTREMES | outputs.LEDGER | outputs.EFFORT,
}
LIMITS = {
    "Bytes in a config": limits.CONFIG_BYTES,
    "Levels of nesting in a config": limits.NESTING,
    "Values in a config, with its aliases expanded": limits.YAML_VALUES,
    "Files in a chain of `base`": limits.BASE_CHAIN,
    "Bytes in a `.tir` file": limits.TIRE_BYTES,
    "Bytes in a CSV file": limits.TABLE_BYTES,
    "Output rows in a run": limits.OUTPUT_ROWS,
    "Crests and troughs of a cosine in a run": limits.COSINE_KNOTS,
    "Reported distances, or speeds": limits.MILESTONES,
    "Cases in a sweep": limits.SWEEP_CASES,
    "Combinations of swept words and files": limits.SWEEP_VARIANTS,
}


def table(header: str, rows: Iterable[Iterable[object]]) -> str:
    lines = [header.split(", "), ["---"] * len(header.split(", ")), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def key_row(key: str, item: Quantity | Choice) -> list[str]:
    if isinstance(item, Choice):
        return [f"`{key}`", item.meaning, "", "", ", ".join(f"`{word}`" for word in item.options)]
    default = "required" if item.required else "" if item.default is None else f"{item.default:g}"
    allowed = " or ".join([item.range, *(f"`{word}`" for word in item.words)])
    meaning = item.meaning + (" (signal)" if key in INPUT_KEYS else "")
    return [f"`{key}`", meaning, item.unit, default, allowed]


def parts() -> Iterator[str]:
    yield "# Reference"
    yield "`make docs` writes this page from the declarations in `vehsim/declarations/`."
    yield "A key marked (signal) may [vary over time or distance](running.md#signals)."
    for name, block in fields(Parameters).items():
        keys = [entry for entry in declared(block) if "coefficients." not in entry[0]]
        yield f"## `{name}`\n\n{block.__doc__}"
        yield table("Key, Meaning, Unit, Default, Allowed", (key_row(k, q) for k, _, q in keys))
    tolerances = ([name, f"{r:g}", f"{r * ATOL_PER_RTOL:g}"] for name, r in DEFAULT_RTOL.items())
    yield "Unset, `atol` is a hundredth of `rtol`."
    yield table("Method, Default rtol, Default atol", tolerances)
    yield "## `tire.coefficients`"
    yield "A missing scaling factor is 1, PKY4 is 2, a range is unlimited, and the rest are 0."
    yield table("Section of a .tir file, Names", ([k, ", ".join(v)] for k, v in SECTIONS.items()))
    yield "## Other keys"
    yield table("Key, Meaning", ([f"`{key}`", meaning] for key, meaning in OTHER_KEYS.items()))
    for title, quantities in OUTPUTS.items():
        yield f"## {title}"
        rows = ([f"`{name}`", item.meaning, item.unit] for name, item in quantities.items())
        yield table("Name, Meaning, Unit", rows)
    yield "## Limits"
    yield table("What, Most", ([what, f"{most:,}"] for what, most in LIMITS.items()))


if __name__ == "__main__":
    print(*parts(), sep="\n\n")
