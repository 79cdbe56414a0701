"""Prints docs/reference.md from the declarations."""

from collections.abc import Iterable, Iterator

from vehsim.config import limits
from vehsim.config.car import efficiency_map
from vehsim.config.law import names, program, syntax
from vehsim.config.tables import source
from vehsim.declarations import outputs
from vehsim.declarations.block import Choice, Quantity, declared, fields
from vehsim.declarations.coefficients import SECTIONS
from vehsim.declarations.keys import INPUT_KEYS
from vehsim.declarations.methods import ATOL_PER_RTOL, DEFAULT_RTOL
from vehsim.declarations.options import KEY_OF_OPTION
from vehsim.declarations.parameters import Parameters
from vehsim.declarations.powertrain import MOST_GEARS
from vehsim.studies.optimisation import conditions

OTHER_KEYS = {
    "base": "Another config, or a result file, to start from",
    "output.interval": "Seconds between rows; 0.01 unless `times` or `steps` is given",
    "output.times": "The times of the rows",
    "output.steps": "`true` for a row after each of the solver's steps",
    "report.distances": "Positions that give `time_to_75m` and `speed_at_75m`",
    "report.speeds": "Speeds that give `time_to_10mps` and `distance_to_10mps`",
    "measured.SIGNAL": "A log over time or distance, which gives `rmse_SIGNAL` and "
    "`samples_SIGNAL`: see [calibration](calibration.md)",
    "sweep": "`grid`, `sample`, `table`, `signals` and `metrics`: see [sweeps](sweeps.md)",
}
OUTPUTS = {
    "Signals": outputs.SIGNALS,
    "Metrics that every batch keeps": outputs.TOTALS,
    "Metrics that a batch keeps if asked": {
        name: metric for name, metric in outputs.METRICS.items() if name not in outputs.TOTALS
    },
}
LIMITS = {
    "Bytes in a config": limits.CONFIG_BYTES,
    "Levels of nesting in a config": limits.NESTING,
    "Values in a config, with its aliases expanded": limits.YAML_VALUES,
    "Files in a chain of `base`": limits.BASE_CHAIN,
    "Bytes in a `.tir` file": limits.TIRE_BYTES,
    "Bytes in a table's file, or in a workbook once unpacked": limits.TABLE_BYTES,
    "Values in a MAT file (before 7.3, a struct counts by its bytes / 8)": limits.TABLE_VALUES,
    "Lines above a table's data": source.HEAD_LINES,
    "Cells in an efficiency map": efficiency_map.MOST_CELLS,
    "Gears": MOST_GEARS,
    "Characters in a law": syntax.MOST_CHARACTERS,
    "Levels of nesting in a law": syntax.MOST_NESTING,
    "Operations in a law": program.MOST_OPERATIONS,
    "A controller's parameters and memories": names.MOST_NAMES,
    "A controller's samples in a run": limits.SAMPLES,
    "Output rows in a run": limits.OUTPUT_ROWS,
    "Crests and troughs of a cosine in a run": limits.COSINE_KNOTS,
    "Reported distances, or speeds": limits.MILESTONES,
    "Cases in a sweep": limits.SWEEP_CASES,
    "Combinations of swept words and files": limits.SWEEP_VARIANTS,
    "Conditions in `optimize --over`": conditions.MOST_CONDITIONS,
}


def table(header: str, rows: Iterable[Iterable[object]]) -> str:
    lines = [header.split(", "), ["---"] * len(header.split(", ")), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def key_row(section: str, key: str, item: Quantity | Choice) -> list[str]:
    if isinstance(item, Choice):
        return [f"`{key}`", item.meaning, "", "", ", ".join(f"`{word}`" for word in item.options)]
    default = "required" if item.required else "" if item.default is None else f"{item.default:g}"
    allowed = " or ".join([item.range, *(f"`{word}`" for word in item.words)])
    meaning = item.meaning + (" (signal)" if f"{section}.{key}" in INPUT_KEYS else "")
    return [f"`{key}`", meaning, item.unit, default, allowed]


def needs(output: Quantity) -> str:
    return f"`{KEY_OF_OPTION[output.option]}`" if output.option else ""


def parts() -> Iterator[str]:
    yield "# Reference"
    yield "`make docs` writes this page from the declarations in `vehsim/declarations/`."
    yield (
        "A key marked (signal) may [vary over time or distance](running.md#signals). A car has a "
        "gearbox, clutch, shaft, road load, controller, driver or battery only if its config "
        "writes that section, and only then are that section's keys required."
    )
    for name, block in fields(Parameters).items():
        keys = [entry for entry in declared(block) if "coefficients." not in entry[0]]
        yield f"## `{name}`\n\n{block.__doc__}"
        yield table(
            "Key, Meaning, Unit, Default, Allowed", (key_row(name, k, q) for k, _, q in keys)
        )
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
        rows = (
            [f"`{name}`", item.meaning, item.unit, needs(item)] for name, item in quantities.items()
        )
        yield table("Name, Meaning, Unit, Needs", rows)
    yield "Each memory of a controller is also a signal, named `controller_NAME`."
    yield "## Limits"
    yield table("What, Most", ([what, f"{most:,}"] for what, most in LIMITS.items()))


if __name__ == "__main__":
    print(*parts(), sep="\n\n")
