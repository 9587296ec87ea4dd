"""From a scene to its link, and back."""

from dataclasses import dataclass

from saddlescope.api.operations import checked, operation
from saddlescope.errors import InputError
from saddlescope.link import Opened, open_link, read_link, write_link
from saddlescope.scene import Scene


@dataclass(frozen=True)
class Link:
    link: str


@dataclass(frozen=True)
class QrCode:
    rows: list[str]
    """A 1 is a dark module."""


@checked
def to_link(scene: Scene) -> str:
    """A relative link that holds every value that affects a number, at full precision."""
    return write_link(scene)


@operation("link")
def link_reply(scene: Scene) -> Link:
    """A relative link that holds the whole scene."""
    return Link(write_link(scene))


@operation("scene")
def from_link(link: str) -> Scene:
    """The scene of a link, relative or whole, with every default filled in."""
    return read_link(link)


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
