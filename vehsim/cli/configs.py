"""example, check, columns and schema."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import InputError, suggestion
from .arguments import ConfigFile, Force, Output, Overrides, config_from
from .text import print_json, print_table


def examples() -> dict[str, Path]:
    """They are inside an installed package, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    folder = package / "configs" if (package / "configs").is_dir() else package.parent / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def example(
    name: Annotated[str | None, Argument(help="The example to print.")] = None,
    output: Output = None,
    force: Force = False,
) -> None:
    """List the example configs, or print one."""
    texts = {stem: path.read_text(encoding="utf-8") for stem, path in examples().items()}
    if name is None:
        print_table((stem, text.splitlines()[0].lstrip("# ")) for stem, text in texts.items())
        print("\nThe cars are invented. Copy one with: vehsim example NAME > car.yaml")
    elif (text := texts.get(name.removesuffix(".yaml"))) is None:
        raise InputError(f"there is no example named {name}. {suggestion(name, texts)}")
    elif output:
        from ..results.files import write_text

        write_text(output, text, force)
    else:
        print(text, end="")


def check(config: ConfigFile, overrides: Overrides = None) -> None:
    """Check a config without running it, and print it resolved: in SI, with its defaults."""
    from ..config.written import yaml_naming_files
    from ..simulation.milestones import levels_of
    from ..simulation.plan import Plan

    car = config_from(config, overrides)
    levels_of(car, car.values)
    if car.design:
        Plan(car, car.design).check()
    elif not car.may_stop_early:
        car.output.grid(car["stop.time"])
    print(
        "# The config is valid."
        + (f" Its sweep has {car.design.size:,} cases." if car.design else "")
    )
    print(yaml_naming_files(car), end="")


def columns(
    file: Annotated[Path, Argument(help="A log, dyno sheet, sweep table or rig file.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON in place of the table.")] = False,
) -> None:
    """Show each column of a file as vehsim reads it: its number, name, unit, samples and range."""
    from ..config.tables.survey import survey

    found = survey(file)
    if as_json:
        print_json(columns=found)
        return
    rows = ((str(c.number), c.name or "-", c.unit or "-", c.samples, c.min, c.max) for c in found)
    print_table(rows, ("Column", "Name", "Unit", "Samples", "Min", "Max"), digits=12)
    for column in found:
        if column.problem:
            print(f"Column {column.number}: {column.problem}")


def schema() -> None:
    """Print a JSON Schema of configs, for an editor's completion."""
    from ..config.schema import config_schema

    print_json(**config_schema())


COMMANDS = (example, check, columns, schema)
