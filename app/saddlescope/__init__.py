"""Error surfaces, their critical points, and optimizers racing over them."""

from saddlescope.api.exports import export
from saddlescope.api.fits import best_fit
from saddlescope.api.links import from_link, to_link
from saddlescope.api.maps import basins, sweep, tune
from saddlescope.api.networks import spectrum, weights
from saddlescope.api.paths import Path, paths
from saddlescope.api.pictures import chart, figure
from saddlescope.api.points import critical_points, lowest, probe, surface
from saddlescope.api.tables import read_table
from saddlescope.errors import InputError
from saddlescope.scene import Data, Run, Scene
from saddlescope.showing import show

__all__ = [
    "Data", "InputError", "Path", "Run", "Scene", "basins", "best_fit", "chart", "critical_points", "export",
    "figure", "from_link", "lowest", "paths", "probe", "read_table", "show", "spectrum", "surface", "sweep", "to_link",
    "tune", "weights",
]  # fmt: skip
