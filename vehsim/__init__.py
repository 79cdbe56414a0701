"""A fast stiff-ODE simulator of a rear-drive car."""

import lazy_loader

__version__ = "0.2.1"

# The names in __init__.pyi load on first use, so `vehsim --help` needs neither numba nor SciPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
