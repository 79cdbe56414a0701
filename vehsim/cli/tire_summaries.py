"""What the terminal says about a tire."""

from ..tires.tire import Tire
from .text import attributes, number, print_json, print_table

LOAD_SHARES = (0.25, 0.5, 1.0, 1.5, 2.0)
RANGES = {
    "FZ": "load (N)",
    "KPU": "slip",
    "ALP": "slip angle (rad)",
    "CAM": "camber (rad)",
    "PRES": "pressure (Pa)",
}
HEADINGS = {
    "fz": "load (N)",
    "peak_friction": "peak friction",
    "peak_slip": "at slip",
    "braking_friction": "braking",
    "braking_slip": "at slip",
    "slip_stiffness": "slip stiffness (N)",
    "cornering_stiffness": "cornering stiffness (N/rad)",
}


def _at_load(tire: Tire, fz: float) -> dict[str, float]:
    (slip, force), (braking_slip, braking_force) = tire.peak(fz), tire.peak(fz, braking=True)
    row = [fz, force / fz, slip, -braking_force / fz, braking_slip, float(tire.slip_stiffness(fz))]
    if tire.has("fy"):
        row.append(float(tire.cornering_stiffness(fz)))
    return dict(zip(HEADINGS, row, strict=False))


def _rounded(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3f}"


def print_tire(tire: Tire, loads: list[float], as_json: bool) -> None:
    loads = [fz for fz in loads if fz > 0] or [share * tire.nominal_load for share in LOAD_SHARES]
    rows, given = [_at_load(tire, fz) for fz in loads], tire.coefficients.get
    ranges = {what: (given(f"{stem}MIN"), given(f"{stem}MAX")) for stem, what in RANGES.items()}
    ranges = {what: ends for what, ends in ranges.items() if ends != (None, None)}
    forces = [force for force in ("fx", "fy", "mz") if tire.has(force)]
    if as_json:
        facts = attributes(tire, "model version pressure")
        print_json(**facts, forces=forces, ranges=ranges, loads=rows)
        return
    facts = {
        "Model": f"Magic Formula {tire.version}" if tire.version else tire.model,
        "Gives": ", ".join(map(str.capitalize, forces)),
        "Nominal load": tire.version and f"{tire.nominal_load:g} N",
        "Pressure": tire.pressure and f"{tire.pressure / 1e3:g} kPa",
        **{f"Range of {what}": " to ".join(map(number, ends)) for what, ends in ranges.items()},
    }
    print_table((name, fact) for name, fact in facts.items() if fact)
    print()
    print_table(
        ([*map(_rounded, row.values())] for row in rows), [HEADINGS[name] for name in rows[0]]
    )
    print("\nSlip is (ω·r − v)/|v|: 0 rolling freely, positive driving, −1 locked.")
