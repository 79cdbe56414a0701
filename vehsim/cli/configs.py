"""example, check and schema."""

from pathlib import Path
from typing import Annotated

from typer import Argument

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
    from ..config.resolved import as_mapping, to_yaml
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
    print(to_yaml(as_mapping(car), lambda _, column: f"{len(column):,} values"), end="")


def schema() -> None:
    """Print a JSON Schema of configs, for an editor's completion."""
    from ..config.schema import config_schema

    print_json(**config_schema())


COMMANDS = (example, check, schema)
