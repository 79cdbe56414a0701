"""The command line: arguments in, text out. Each command imports what it needs when it runs."""

import atexit
import gc
import io
import logging
import sys

import typer

from .. import __version__
from ..errors import InputError, SolverError
from ..interruption import leave_on_ctrl_c
from . import configs, files, running, studies, tire
from .arguments import BAD_INPUT, SOLVER_FAILED
from .strict import StrictCommand

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for _module in (running, studies, files, configs):
    for _command in _module.COMMANDS:
        app.command(cls=StrictCommand)(_command)
app.add_typer(tire.app, name="tire")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"vehsim {__version__}")
        raise typer.Exit


@app.callback()
def _vehsim(
    version: bool = typer.Option(
        False, "--version", help="Print the version.", callback=_print_version, is_eager=True
    ),
) -> None:
    """Simulate a rear-drive car: one run, a sweep, or a study.

    Exit status: 0 done, 1 the solver failed, 2 bad input, 3 the car lifted an axle.
    """


def main() -> None:
    leave_on_ctrl_c()
    log = logging.getLogger("vehsim")
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    # Imports and compiling make millions of objects that all live on, so collecting is wasted time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="vehsim")
    except (InputError, SolverError, ImportError, OSError, MemoryError) as error:
        print(f"error: {error or 'out of memory'}", file=sys.stderr)
        sys.exit(SOLVER_FAILED if isinstance(error, SolverError) else BAD_INPUT)
