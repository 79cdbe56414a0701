"""stiffness, optimize, calibrate and sensitivity."""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from .arguments import (
    BAD_INPUT,
    ConfigFile,
    Force,
    Json,
    Output,
    Overrides,
    Plot,
    Seed,
    Vary,
    Workers,
    check_outputs,
    config_from,
    pairs,
    ranges_from,
)


def stiffness(
    config: ConfigFile,
    overrides: Overrides = None,
    accuracy: Annotated[
        float, Option(help="The relative error that the advice must reach.")
    ] = 1e-6,
    vary: Annotated[
        str | None, Option(metavar="KEY=LOW:HIGH", help="Also study this key's effect.")
    ] = None,
    budget: Annotated[float, Option(help="Seconds that one trial may take.")] = 1.0,
    output: Output = None,
    plot: Plot = None,
    json: Json = False,
    force: Force = False,
) -> None:
    """Say how stiff a run is, why, and which solver to use."""
    from ..studies.stiffness import study
    from .stiffness_summary import print_stiffness

    car = config_from(config, overrides)
    check_outputs(output, "stiffness", plot, force)
    result = study.stiffness(
        car, accuracy=accuracy, vary=ranges_from([vary] if vary else None), budget=budget
    )
    if output:
        result.save(output, force=force)
    if plot:
        from ..plots import plot_stiffness, save_figure

        save_figure(plot_stiffness(result), plot, force=force)
    print_stiffness(result, json)


def _conditions_from(given: list[str] | None) -> dict[str, Any]:
    from ..config.text.layers import parse_yaml

    lists = pairs(given, "KEY=A,B,C")
    return {
        key: parse_yaml(values if values.startswith("[") else f"[{values}]", key)
        for key, values in lists.items()
    }


def optimize(
    config: ConfigFile,
    vary: Vary,
    overrides: Overrides = None,
    minimize: Annotated[
        str | None, Option(metavar="NAME", help="A metric, varied key or milestone: time_to_75m.")
    ] = None,
    maximize: Annotated[
        str | None, Option(metavar="NAME", help="The same, where more is better: range.")
    ] = None,
    require: Annotated[
        list[str] | None, Option(metavar="'NAME<=VALUE'", help="A limit, with <= or >=.")
    ] = None,
    over: Annotated[
        list[str] | None,
        Option(metavar="KEY=A,B,C", help="Judge by the mean over these conditions."),
    ] = None,
    worst: Annotated[bool, Option("--worst", help="Judge by the worst condition.")] = False,
    output: Output = None,
    seed: Seed = 0,
    workers: Workers = None,
    json: Json = False,
    force: Force = False,
) -> None:
    """Find the best values of some keys. -o writes a config that runs the winner."""
    from ..results.config_file import check_config_destination
    from ..simulation.workers import granted_cores
    from ..studies.optimisation import study
    from .study_summaries import print_optimum

    car = config_from(config, overrides)
    if output:
        check_config_destination(output, force)
    optimum = study.optimize(
        car,
        ranges_from(vary),
        minimize=minimize,
        maximize=maximize,
        require=require or (),
        over=_conditions_from(over),
        worst=worst,
        seed=seed,
        workers=workers or granted_cores(),
    )
    if output and optimum.feasible:
        optimum.save(output, force=force)
    print_optimum(optimum, ranges_from(vary), json)
    if not optimum.feasible:
        raise Exit(BAD_INPUT)


def calibrate(
    arguments: Annotated[
        list[str],
        Argument(
            metavar="CONFIG... [KEY=VALUE]...",
            help="A config with `measured` logs for each run of one car, and overrides for all.",
        ),
    ],
    vary: Annotated[
        list[str],
        Option(
            metavar="KEY=LOW:HIGH",
            help="A key to fit: of the car, KEY@2 of run 2 alone, or measured.NAME.start.",
        ),
    ],
    output: Output = None,
    plot: Plot = None,
    seed: Seed = 0,
    workers: Workers = None,
    json: Json = False,
    force: Force = False,
) -> None:
    """Fit keys to measured logs, with intervals. -o writes the calibrated config."""
    from ..simulation.workers import granted_cores
    from ..studies.calibration import study
    from .study_summaries import print_calibration

    # Unlike Path.is_file, this takes text too long for a path.
    files = [text for text in arguments if "=" not in text or os.path.isfile(text)]  # noqa: PTH113
    overrides = [text for text in arguments if text not in files]
    cars = [config_from(Path(file), overrides) for file in files]
    check_outputs(output, None, plot, force)
    if output:
        study.config_paths(output, len(cars), force)
    result = study.calibrate(cars, ranges_from(vary), seed=seed, workers=workers or granted_cores())
    if output:
        result.save(output, force=force)
    if plot:
        from ..plots import plot_calibration, save_figure

        save_figure(plot_calibration(result), plot, force=force)
    print_calibration(result, ranges_from(vary), json)


def sensitivity(
    config: ConfigFile,
    vary: Vary,
    metric: Annotated[str, Option(metavar="NAME", help="A metric or milestone.")],
    overrides: Overrides = None,
    samples: Annotated[
        int, Option(help="A power of 2. It runs samples × (keys + 2) cases.")
    ] = 4096,
    plot: Plot = None,
    seed: Seed = 0,
    workers: Workers = None,
    json: Json = False,
    force: Force = False,
) -> None:
    """Rank keys by how much of a metric's spread each causes."""
    from ..simulation.workers import granted_cores
    from ..studies.sensitivity import sensitivity as rank
    from .study_summaries import print_sensitivity

    car = config_from(config, overrides)
    check_outputs(None, None, plot, force)
    result = rank(
        car,
        ranges_from(vary),
        metric,
        samples=samples,
        seed=seed,
        workers=workers or granted_cores(),
    )
    if plot:
        from ..plots import plot_sensitivity, save_figure

        save_figure(plot_sensitivity(result), plot, force=force)
    print_sensitivity(result, json)


COMMANDS = (stiffness, optimize, calibrate, sensitivity)
