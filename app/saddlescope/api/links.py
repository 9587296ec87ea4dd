"""Routes that start from a link, not from a scene."""

from dataclasses import dataclass

from saddlescope.api.operations import operation
from saddlescope.errors import InputError
from saddlescope.link import Opened, from_link, open_link
from saddlescope.scene import Scene


@dataclass(frozen=True)
class QrCode:
    rows: list[str]
    """A 1 is a dark module."""


@operation("scene")
def scene(*, link: str) -> Scene:
    """The scene of a link, with every default filled in."""
    return from_link(link)


@operation("open")
def opened(*, link: str) -> Opened:
    """As much of a damaged link as makes a scene, and what was wrong with the rest."""
    return open_link(link)


@operation("qr")
def qr(*, link: str) -> QrCode:
    """A link as a QR code."""
    import segno  # seldom needed

    try:
        code = segno.make_qr(link[:4_000], error="l")
    except ValueError:
        raise InputError("qr_too_long", field="link") from None
    return QrCode(["".join(map(str, row)) for row in code.matrix])
