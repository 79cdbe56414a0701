"""Saving a config, such as a study's winner, so that it runs without the files it came from."""

import logging
from pathlib import Path

from ..config.config import Config
from ..config.written import standalone_yaml, yaml_on_base
from . import hdf5
from .files import Destination, check_destination, write_text

log = logging.getLogger("vehsim")


def check_config_destination(path: Destination, force: bool) -> Path:
    """Refuse a config's path before any work. Gives the path for its tables, if they are long."""
    tables = check_destination(path, None, force).with_suffix(".tables.h5")
    return check_destination(tables, None, force)


def save_config(config: Config, path: Destination, force: bool) -> None:
    """Write YAML. Tables too long for it go in an HDF5 file beside it, which is its `base`."""
    if (text := standalone_yaml(config)) is None:
        tables = check_config_destination(path, force)
        with hdf5.new_file(tables) as file:
            hdf5.stamp(file, "config", config, {})
        text = yaml_on_base(config, tables)
        log.info(f"The tables are too long for YAML, so they are in {tables}. Keep both together.")
    write_text(path, text, force)
