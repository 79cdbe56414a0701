"""Arguments that several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..errors import InputError

if TYPE_CHECKING:
    from ..config.config import Config

SOLVER_FAILED, BAD_INPUT, LIFTED = 1, 2, 3

ConfigFile = Annotated[Path, Argument(metavar="CONFIG", help="A YAML config, or a result file.")]
ResultFile = Annotated[Path, Argument(metavar="FILE.h5", help="A result file.")]
Overrides = Annotated[
    list[str] | None,
    Argument(metavar="[KEY=VALUE]...", help="Such as 'vehicle.mass=640 lb'. Bare numbers are SI."),
]
Output = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Where to write.")]
NeededOutput = Annotated[Path, Option("--output", "-o", metavar="FILE", help="Where to write.")]
Plot = Annotated[
    Path | None, Option(metavar="FILE.png", help="Also draw a figure: PNG, SVG, PDF or HTML.")
]
Json = Annotated[bool, Option("--json", help="Print JSON, in SI, in place of the summary.")]
Force = Annotated[bool, Option("--force", help="Replace whatever is at the output.")]
Workers = Annotated[
    int | None, Option(min=1, help="Cores to use; by default all that are granted.")
]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same answer.")]
Vary = Annotated[
    list[str], Option(metavar="KEY=LOW:HIGH", help="A key and its bounds, which may have units.")
]


def pairs(given: list[str] | None, form: str = "KEY=VALUE") -> dict[str, str]:
    found: dict[str, str] = {}
    for text in given or ():
        key, equals, value = (part.strip() for part in text.partition("="))
        if not (key and equals and value):
            raise InputError(f"'{text}' must be {form}, with no space round the =")
        if key in found:
            raise InputError(f"{key} is given twice. Keep one.")
        found[key] = value
    return found


def overrides_from(given: list[str] | None) -> dict[str, Any]:
    from ..config.text.layers import parse_yaml

    return {key: parse_yaml(value, key) for key, value in pairs(given).items()}


def ranges_from(given: list[str] | None) -> dict[str, list[str]]:
    return {key: value.split(":") for key, value in pairs(given, "KEY=LOW:HIGH").items()}


def config_from(path: Path, overrides: list[str] | None) -> "Config":
    from ..config.load import load

    return load(path, overrides_from(overrides))


def check_outputs(output: Path | None, kind: str | None, plot: Path | None, force: bool) -> None:
    """Refuse a bad destination before any work is done."""
    from ..results.files import check_destination

    if output:
        check_destination(output, kind, force)
    if plot:
        from ..plots.canvas import check_figure_path

        if output and plot.resolve() == output.resolve():
            raise InputError(f"{plot} cannot be both the output and the figure")
        check_figure_path(plot, force)
