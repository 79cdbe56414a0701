"""show, plot, animate and export: what is done with a result file."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import InputError
from .arguments import Force, Json, Output, ResultFile
from .explore import explore
from .export import export


def show(file: ResultFile, json: Json = False) -> None:
    """Print a result file's summary."""
    from ..results.batch import Batch
    from ..results.read import read
    from ..results.run import Run
    from .run_summary import print_run
    from .stiffness_summary import print_stiffness
    from .sweep_summary import print_sweep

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
    signals: Annotated[
        list[str] | None,
        Option(metavar="NAME,...", help="A run's signals to draw, in place of the usual panels."),
    ] = None,
    against: Annotated[
        str, Option(metavar="AXIS", help="Draw runs against time or distance.")
    ] = "time",
    title: Annotated[str | None, Option(metavar="TEXT", help="A title for the figure.")] = None,
    force: Force = False,
) -> None:
    """Draw a result, or overlay runs, as PNG, SVG, PDF or interactive HTML.

    The figure goes beside the first file unless -o is given.
    """
    from .. import plots
    from ..plots.canvas import check_figure_path
    from ..results.batch import Batch
    from ..results.read import read
    from ..results.run import Run

    output = check_figure_path(output or Path(f"{files[0].parent / files[0].stem}.png"), force)
    distinct = len({file.stem for file in files}) == len(files)
    results = {file.stem if distinct else str(file): read(file) for file in files}
    first = next(iter(results.values()))
    if metric and not isinstance(first, Batch):
        raise InputError("--metric is for a sweep")
    if all(isinstance(result, Run) for result in results.values()):
        names = ",".join(signals or ()).replace(",", " ").split()
        figure = plots.plot_runs(results, signals=names, against=against, title=title)
    elif len(results) > 1:
        raise InputError("only runs can be overlaid. Plot a sweep or a study on its own.")
    elif signals or against != "time":
        raise InputError("--signals and --against are for runs. A sweep takes --metric.")
    elif isinstance(first, Batch):
        figure = plots.plot_sweep(first, metric, title=title)
    else:
        figure = plots.plot_stiffness(first, title=title)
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


COMMANDS = (explore, show, plot, animate, export)
