"""Scenes: the spec, which is what the user said, and the scene that it resolves to, which decides every number."""

from saddlescope.scene.data import Data, GivenGrid, Network
from saddlescope.scene.parts import Display, Recorded, Run
from saddlescope.scene.reading import parse_json, read
from saddlescope.scene.scene import Scene, resolve
from saddlescope.scene.spec import Spec

__all__ = [
    "Data",
    "Display",
    "GivenGrid",
    "Network",
    "Recorded",
    "Run",
    "Scene",
    "Spec",
    "parse_json",
    "read",
    "resolve",
]
