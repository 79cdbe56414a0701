from .config.config import Config as Config
from .config.load import load as load
from .errors import InputError as InputError
from .errors import SolverError as SolverError
from .results.batch import Batch as Batch
from .results.read import read as read
from .results.run import Run as Run
from .simulation.many import simulate_many as simulate_many
from .simulation.model import Model as Model
from .simulation.single import simulate as simulate
from .studies.calibration.study import calibrate as calibrate
from .studies.optimisation.study import optimize as optimize
from .studies.sensitivity import sensitivity as sensitivity
from .studies.stiffness.study import stiffness as stiffness
from .studies.sweep.command import merge as merge
from .studies.sweep.command import sweep as sweep
from .tires.curve import Curve as Curve
from .tires.curve import combine_slips as combine_slips
from .tires.fit_curve import fit_curve as fit_curve
from .tires.fit_tire import fit_tire as fit_tire
from .tires.tire import Tire as Tire
from .tires.tire import load_tire as load_tire

__version__: str
