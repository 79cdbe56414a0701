"""vehsim tire show, eval, plot, fit and export."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from ..errors import InputError
from .arguments import (
    Force,
    Json,
    Output,
    Plot,
    check_outputs,
    overrides_from,
    pairs,
    ranges_from,
)

if TYPE_CHECKING:
    from ..tires.tire import Tire

app = Typer(no_args_is_help=True, help="Look into a tire, or fit one to data.")

TireFile = Annotated[Path, Argument(metavar="TIRE", help="A .tir file, or a config with a tire.")]
TireOverrides = Annotated[
    list[str] | None, Argument(metavar="[KEY=VALUE]...", help="Such as coefficients.LMUX=0.6.")
]
Values = Annotated[
    list[str] | None, Option(help="A value with any unit, or LOW:HIGH:COUNT. May repeat.")
]
SLIP = "The slip kappa is (ω·r − v)/|v|: 0 rolling freely, positive driving, −1 locked."
Slips = Annotated[list[str] | None, Option(help=f"A value, or LOW:HIGH:COUNT. May repeat. {SLIP}")]
MOST_POINTS = 10_000_000


def _tire_from(path: Path, overrides: list[str] | None) -> "Tire":
    from ..tires.tire import load_tire

    return load_tire(
        path, {key.removeprefix("tire."): value for key, value in overrides_from(overrides).items()}
    )


def _values(name: str, given: list[str] | None) -> list[float]:
    import numpy as np

    from ..config.text.entry import Entry
    from ..declarations.block import Quantity
    from ..tires.rig.quantities import UNITS

    unit, values = UNITS[name], []
    limit = np.pi / 2 if unit == "rad" else 1e9
    quantity = Quantity(unit, above=-limit, below=limit, often_in="deg" if unit == "rad" else "")
    for text in given or ():
        *ends, last = parts = [Entry(f"--{name}", part) for part in text.split(":")]
        if len(parts) not in (1, 3):
            raise InputError(f"--{name} {text}: must be a value or LOW:HIGH:COUNT")
        if ends:
            count = last.whole(1, MOST_POINTS)
            values += np.linspace(
                ends[0].number(quantity), ends[1].number(quantity), count
            ).tolist()
        else:
            values.append(last.number(quantity))
    return values


@app.command()
def show(
    tire: TireFile, overrides: TireOverrides = None, fz: Values = None, json: Json = False
) -> None:
    """Print the version and ranges, and peak friction, peak slip and stiffness by load."""
    from .tire_summaries import print_tire

    print_tire(_tire_from(tire, overrides), _values("fz", fz), json)


@app.command("eval")
def evaluate(
    tire: TireFile,
    overrides: TireOverrides = None,
    fz: Values = None,
    kappa: Slips = None,
    alpha: Values = None,
    gamma: Values = None,
    json: Json = False,
) -> None:
    """Print the forces as CSV, in SI, at every combination of the values given."""
    import math

    import numpy as np

    from ..results.export import in_blocks, write_csv
    from .text import print_json

    model = _tire_from(tire, overrides)
    axes = {"fz": _values("fz", fz) or [model.nominal_load]}
    axes |= {
        name: _values(name, given) or [0.0]
        for name, given in (("kappa", kappa), ("alpha", alpha), ("gamma", gamma))
    }
    if math.prod(map(len, axes.values())) > MOST_POINTS:
        raise InputError(f"that is over {MOST_POINTS:,} points. Use tire.forces from Python.")
    points = [grid.ravel() for grid in np.meshgrid(*axes.values(), indexing="ij")]
    forces: Any = (
        model.forces(*points) if model.has("fy") or alpha or gamma else [model.fx(*points[:2])]
    )
    columns = dict(zip(axes, points, strict=True))
    columns |= {
        name: force
        for name, force in zip(("fx", "fy", "mz"), forces, strict=False)
        if model.has(name)
    }
    if json:
        print_json(**columns)
    else:
        write_csv(sys.stdout, in_blocks(columns))


@app.command()
def plot(
    tires: Annotated[
        list[str], Argument(metavar="TIRE... [KEY=VALUE]...", help="Tires to overlay.")
    ],
    output: Output = None,
    fz: Values = None,
    force: Force = False,
) -> None:
    """Draw the pure and combined curves, and the friction ellipse."""
    from ..plots import plot_tires, save_figure

    overrides = [text for text in tires if "=" in text and not Path(text).exists()]
    paths = [Path(text) for text in tires if text not in overrides]
    if not paths:
        raise InputError("name a tire to draw")
    output = output or Path(paths[0].stem + ".png")
    check_outputs(None, None, output, force)
    save_figure(
        plot_tires([_tire_from(path, overrides) for path in paths], _values("fz", fz)),
        output,
        force=force,
    )
    print(f"Wrote {output}")


@app.command()
def fit(
    data: Annotated[
        list[Path],
        Argument(
            metavar="DATA...",
            help=f"Rig files, with columns fz, kappa, alpha, gamma, pressure, fx, fy, mz. {SLIP}",
        ),
    ],
    output: Output = None,
    curve: Annotated[
        str | None, Option(metavar="fx|fy|mz", help="Fit the general curve, not a tire.")
    ] = None,
    where: Annotated[
        list[str] | None,
        Option(metavar="TSTC>40", help="Keep rows, in the file's units; also P=83 or P=80:86."),
    ] = None,
    fix: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="Hold a coefficient.")
    ] = None,
    bound: Annotated[
        list[str] | None, Option(metavar="NAME=LOW:HIGH", help="Bound a coefficient.")
    ] = None,
    column: Annotated[
        list[str] | None, Option(metavar="fz=NAME", help="A column's name in the file.")
    ] = None,
    unit: Annotated[
        list[str] | None,
        Option(metavar="alpha=deg", help="A column's unit, if the file gives none."),
    ] = None,
    axes: Annotated[
        str | None, Option(metavar="iso|sae", help="The data's axis convention.")
    ] = None,
    plot: Plot = None,
    json: Json = False,
    force: Force = False,
) -> None:
    """Fit Fx, Fy and Mz, or the general curve, to rig data. -o writes a .tir file."""
    from ..config.text.entry import Entry
    from ..declarations.block import Quantity
    from ..declarations.coefficients import COEFFICIENTS
    from ..tires.fit import Fit
    from ..tires.fit_curve import fit_curve_to
    from ..tires.fit_tire import fit_tire
    from .fit_summaries import print_fit

    if curve and output:
        raise InputError(
            "the general curve knows no load, so it makes no .tir file. Leave out --curve."
        )
    check_outputs(output, None, plot, force)
    anything = Quantity("1")
    units = {name: Quantity(quantity.unit) for name, quantity in COEFFICIENTS.items()}
    options: dict[str, Any] = {
        "fixed": {
            name: Entry(name, value).number(units.get(name.upper(), anything))
            for name, value in pairs(fix).items()
        },
        "bounds": {
            name: Entry(name, ends).pair(anything) for name, ends in ranges_from(bound).items()
        },
        "axes": axes,
        "units": pairs(unit),
        "columns": pairs(column),
        "where": where,
    }
    if curve:
        result: Fit = fit_curve_to(data, curve.lower(), **options)
    else:
        result = fitted = fit_tire(data, **options)
        if output:
            fitted.save(output, force=force)
    if plot:
        from ..plots import plot_fit, save_figure

        save_figure(plot_fit(result), plot, force=force)
    print_fit(result, json)


@app.command()
def export(
    tire: TireFile, overrides: TireOverrides = None, output: Output = None, force: Force = False
) -> None:
    """Write the tire as a .tir file, with any overrides, and all else that its file held."""
    model = _tire_from(tire, overrides)
    if output:
        model.save(output, force=force)
    else:
        print(model.to_tir(), end="")
