"""export: a result file in another program's format."""

import sys
from typing import Annotated

from typer import Option

from ..errors import InputError
from .arguments import Force, Output, ResultFile

FORMATS = (".csv", ".xlsx", ".mat")


def export(
    file: ResultFile,
    output: Output = None,
    signals: Annotated[
        bool, Option("--signals", help="A sweep's trajectories; in CSV, in place of its cases.")
    ] = False,
    units: Annotated[
        bool, Option("--units", help="Put units in a CSV's header. The others always have them.")
    ] = False,
    force: Force = False,
) -> None:
    """Write a result in SI as .csv, .xlsx or .mat, by the extension of -o; or print it as CSV."""
    from ..results.export.tables import tables_of
    from ..results.export.text import write_csv
    from ..results.files import check_destination, whole_file
    from ..results.read import read

    extension = output.suffix.lower() if output else ".csv"
    if extension not in FORMATS:
        raise InputError(
            f"cannot tell the format of {output}. End its name in one of {', '.join(FORMATS)}, "
            "or leave -o out to print CSV."
        )
    tables = tables_of(result := read(file), signals)
    blocks = tables[-1].with_units() if units else tables[-1].blocks
    if output is None:
        write_csv(sys.stdout, blocks)
        return
    with whole_file(check_destination(output, None, force)) as temporary:
        if extension == ".xlsx":
            from ..results.export.workbook import write_workbook

            write_workbook(temporary, result, tables)
        elif extension == ".mat":
            from ..results.export.matlab import write_mat

            write_mat(temporary, result)
        else:
            with temporary.open("w", encoding="utf-8", newline="") as stream:
                write_csv(stream, blocks)


COMMANDS = (export,)
