"""Rodas5P's evaluations of the car, in which the Jacobian says where to seek each load root."""

from ..car.loads import FULL_PRECISION, LEAST_SLOPE, solve_load
from ..car.motion import set_conditions, set_rates
from ..jit import kernel
from ..lanes.maths import TINY, clip
from ..lanes.primitives import fma, maximum, minimum, select
from .block import RunState

# The roots are held to this share of rtol, which leaves no trace in the solution.
ROOT_SHARE, LOOSEST_ROOT = 0.1, 1e-6
# With the slope known from the step's start, a bracket seldom needs to reach further than this.
OVERSHOOT = 1.03
# The share of the load by which it is trusted to change from one stage to the next.
MOST_CHANGE = 0.2


@kernel
def start_forecast(run: RunState) -> None:
    forecast, search, usual = run.rodas.forecast, run.rodas.forecast.search, run.car.root_search
    forecast.slip = forecast.static_load = forecast.by_slip = forecast.by_static_load = 0.0
    search.tolerance = clip(ROOT_SHARE * run.car.solver.rtol, FULL_PRECISION, LOOSEST_ROOT)
    search.slope_share, search.curvature = usual.slope_share, usual.curvature
    search.overshoot = minimum(OVERSHOOT, usual.overshoot)


@kernel
def renew_forecast(run: RunState) -> None:
    """Straight after `linearise`."""
    forecast, jacobian, transfer = run.rodas.forecast, run.jacobian, run.car.transfer
    forecast.by_static_load = 1.0 / maximum(jacobian.slope, LEAST_SLOPE)
    forecast.by_slip = transfer * jacobian.force_by_slip * forecast.by_static_load
    force_per_load = jacobian.force / (jacobian.load + TINY)
    forecast.search.slope_share = fma(transfer, force_per_load, jacobian.slope)
    forecast.first_static_load = forecast.static_load


@kernel
def rewind_forecast(run: RunState, accepted: bool) -> None:
    """A rejected step begins again where it began."""
    forecast, jacobian = run.rodas.forecast, run.jacobian
    run.load_guess = select(accepted, run.load_guess, jacobian.load)
    forecast.slip = select(accepted, forecast.slip, jacobian.slip)
    forecast.static_load = select(accepted, forecast.static_load, forecast.first_static_load)


@kernel
def evaluate_stage(run: RunState, may_infer: bool) -> None:
    car, forecast = run.car, run.rodas.forecast
    set_conditions(car)
    change = forecast.by_static_load * (car.static_load - forecast.static_load)
    change = fma(forecast.by_slip, car.tire_slip - forecast.slip, change)
    most = MOST_CHANGE * car.static_load
    solve_load(car, forecast.search, run.load_guess + clip(change, -most, most), may_infer)
    set_rates(car)
    run.load_guess = car.now.rear_load
    forecast.slip, forecast.static_load = car.tire_slip, car.static_load
    run.effort.root_iterations += car.root_calls
