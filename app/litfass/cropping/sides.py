"""The four sides of a picture, so that a step can be written once, for the top."""

from enum import IntEnum
from typing import NamedTuple

from litfass.images import Pixels


class Side(IntEnum):
    LEFT = 0
    TOP = 1
    RIGHT = 2
    BOTTOM = 3

    @property
    def opposite(self) -> "Side":
        return Side((self + 2) % 4)

    @property
    def neighbours(self) -> tuple["Side", "Side"]:
        """The sides that `on_top` puts at the left and at the right."""
        return (Side.LEFT, Side.RIGHT) if self % 2 else (Side.TOP, Side.BOTTOM)


def on_top(pixels: Pixels, side: Side) -> Pixels:
    """A view whose first row is this side, and whose rows lead inwards."""
    view = pixels if side % 2 else pixels.swapaxes(0, 1)
    return view[::-1] if side >= Side.RIGHT else view


class Margins(NamedTuple):
    """A box, as its distance from each side in shares of the picture. Index it with a `Side`."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, x: float, y: float, width: float, height: float, shape: tuple[int, ...]) -> "Margins":
        """From a box in the pixels of a picture of this shape."""
        return cls(x / shape[1], y / shape[0], 1 - (x + width) / shape[1], 1 - (y + height) / shape[0])

    @property
    def width(self) -> float:
        return max(0.0, 1 - self.left - self.right)

    @property
    def height(self) -> float:
        return max(0.0, 1 - self.top - self.bottom)

    @property
    def area(self) -> float:
        return self.width * self.height

    def reach(self, side: Side) -> float:
        """How far from this side the box ends."""
        return 1 - self[side.opposite]

    def length(self, side: Side) -> float:
        """How much of this side the box runs along."""
        return self.width if side % 2 else self.height

    def union(self, other: "Margins") -> "Margins":
        return Margins(*map(min, self, other))

    def of(self, pixels: Pixels) -> Pixels:
        """A view of the pixels in the box."""
        height, width = pixels.shape[:2]
        rows = slice(round(self.top * height), round((1 - self.bottom) * height))
        columns = slice(round(self.left * width), round((1 - self.right) * width))
        return pixels[rows, columns]


class Target(NamedTuple):
    """A chart or a ruler, and the side whose margin it lies in."""

    box: Margins
    side: Side
