"""What the product can compute. Python calls these functions, and the routes serve them."""

from saddlescope.api import (
    catalog,
    data,
    describe,
    exports,
    lessons,
    links,
    maps,
    paths,
    pictures,
    points,
    shown,
    steps,
)

__all__ = [
    "catalog",
    "data",
    "describe",
    "exports",
    "lessons",
    "links",
    "maps",
    "paths",
    "pictures",
    "points",
    "shown",
    "steps",
]
