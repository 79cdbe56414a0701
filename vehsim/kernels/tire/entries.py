"""Entries for the tire library: one tire at many points."""

from ...declarations.block import Array
from ..jit import Entry, kernel
from ..lanes.memory import viewer
from ..lanes.primitives import LANES, load, select, spread, store
from .block import TireBlock
from .brush import brush_forces
from .forces import all_forces, prepare_tire, straight_fx

tire_in = viewer(TireBlock, LANES)


@kernel
def _read(values: Array, start: int, like: float) -> float:
    """The next lane of values; a single value stands for all."""
    if values.size == 1:
        return spread(values[0], like)
    return load(values, start, values.size, like)


@kernel
def _write(out: Array, start: int, fz: float, force: float) -> None:
    store(out, start, out.size, select(fz <= 0.0, 0.0, force))


@Entry
def fill_fx(memory: Array, fz: Array, kappa: Array, fx: Array) -> None:
    tire = tire_in(memory)
    tire.camber = 0.0
    prepare_tire(tire)
    for start in range(0, fx.size, LANES):
        loads = _read(fz, start, tire.camber)
        _write(fx, start, loads, straight_fx(tire, loads, _read(kappa, start, loads)))


@Entry
def fill_forces(
    memory: Array, fz: Array, kappa: Array, alpha: Array, gamma: Array, forces: Array
) -> None:
    """Fill `forces` as (Fx Fy Mz, point)."""
    tire = tire_in(memory)
    for start in range(0, forces.shape[1], LANES):
        if start == 0 or gamma.size > 1:
            tire.camber = _read(gamma, start, tire.camber)
            prepare_tire(tire)
        loads = _read(fz, start, tire.camber)
        results = all_forces(tire, loads, _read(kappa, start, loads), _read(alpha, start, loads))
        for i in range(len(results)):
            _write(forces[i], start, loads, results[i])


@Entry
def fill_adhering_share(memory: Array, fz: Array, kappa: Array, alpha: Array, share: Array) -> None:
    tire = tire_in(memory)
    prepare_tire(tire)
    for start in range(0, share.size, LANES):
        loads = _read(fz, start, tire.camber)
        slips = _read(kappa, start, loads), _read(alpha, start, loads)
        _write(share, start, loads, brush_forces(tire, loads, slips[0], slips[1])[2])
