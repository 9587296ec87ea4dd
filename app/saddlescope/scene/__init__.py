"""The scene: all that decides a result, checked, and with every default filled in."""

from saddlescope.scene.model import Scene
from saddlescope.scene.parts import Data, Display, Run
from saddlescope.scene.reading import parse_json, read

__all__ = ["Data", "Display", "Run", "Scene", "parse_json", "read"]
