"""The parts of what a scene shows. Each gives its layers, and the facts for the panel beside them.

The page asks for each part on its own, so that a slow one holds up no other. `api.pictures` puts them together.
"""

from saddlescope.api.shown import ground, learning, maps, points, runs

__all__ = ["ground", "learning", "maps", "points", "runs"]
