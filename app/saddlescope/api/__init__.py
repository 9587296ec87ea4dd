"""What the product can compute. Python calls these functions, and the routes serve them."""

from saddlescope.api import (
    advice,
    catalog,
    data,
    describe,
    exports,
    fits,
    lessons,
    links,
    maps,
    networks,
    paths,
    pictures,
    points,
    shown,
    steps,
)

__all__ = [
    "advice",
    "catalog",
    "data",
    "describe",
    "exports",
    "fits",
    "lessons",
    "links",
    "maps",
    "networks",
    "paths",
    "pictures",
    "points",
    "shown",
    "steps",
]
