"""show, plot, animate and export: what is done with a result file."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import InputError
from .arguments import Force, Json, Output, ResultFile
from .export import export


def show(file: ResultFile, json: Json = False) -> None:
    """Print a result file's summary."""
    from ..results.batch import Batch
    from ..results.read import read
    from ..results.run import Run
    from .stiffness_summary import print_stiffness
    from .summaries import print_run, print_sweep

    result = read(file)
    if isinstance(result, Run):
        print_run(result, json)
    elif isinstance(result, Batch):
        print_sweep(result, json)
    else:
        print_stiffness(result, json)


def plot(
    files: Annotated[
        list[Path], Argument(metavar="FILE.h5...", help="One result, or several runs.")
    ],
    output: Output = None,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="A sweep's metric or signal to draw.")
    ] = None,
    force: Force = False,
) -> None:
    """Draw a result, or overlay runs. The figure goes beside the first file unless -o is given."""
    from .. import plots
    from ..results.batch import Batch
    from ..results.read import read
    from ..results.run import Run

    distinct = len({file.stem for file in files}) == len(files)
    results = {file.stem if distinct else str(file): read(file) for file in files}
    first = next(iter(results.values()))
    if metric and not isinstance(first, Batch):
        raise InputError("--metric is for a sweep")
    if all(isinstance(result, Run) for result in results.values()):
        figure = plots.plot_runs(results)
    elif len(results) > 1:
        raise InputError("only runs can be overlaid. Plot a sweep or a study on its own.")
    else:
        figure = (
            plots.plot_sweep(first, metric)
            if isinstance(first, Batch)
            else plots.plot_stiffness(first)
        )
    output = output or files[0].with_suffix(".png")
    plots.save_figure(figure, output, force=force)
    print(f"Wrote {output}")


def animate(file: ResultFile, output: Output = None, force: Force = False) -> None:
    """Draw a run's car from the side, as a GIF."""
    from ..plots import save_animation
    from ..results.read import read
    from ..results.run import Run

    if not isinstance(run := read(file), Run):
        raise InputError(
            f"{file} is not a single run. For a sweep's case, use `vehsim run --case` first."
        )
    output = output or file.with_suffix(".gif")
    save_animation(run, output, force=force)
    print(f"Wrote {output}")


COMMANDS = (show, plot, animate, export)
