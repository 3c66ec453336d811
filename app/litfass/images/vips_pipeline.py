"""The steps that follow any libvips loader: lay the picture on white, and shrink it."""

import logging
from typing import NamedTuple

import pyvips
from PIL import Image

from litfass.images.colour import Samples, to_eight_bits
from litfass.images.picture import SMALLEST_WORKING_SIDE, Pixels
from litfass.images.raster import reduction

# Each file is read once, so the cache would only hold on to memory and file descriptors.
pyvips.cache_set_max(0)
logging.getLogger("pyvips").setLevel(logging.ERROR)

_OPAQUE = {"uchar": 255, "ushort": 65535}
_MODES = {1: "L", 3: "RGB", 4: "CMYK"}


class OnWhite(NamedTuple):
    """A pipeline whose first `channels` bands are colours on white. A further band is their opacity."""

    image: pyvips.Image
    channels: int

    @property
    def mode(self) -> str:
        return _MODES[self.channels]

    @property
    def has_alpha(self) -> bool:
        return bool(self.image.bands > self.channels)

    @property
    def opaque(self) -> int:
        return _OPAQUE.get(self.image.format, 1)


class Stream(NamedTuple):
    """A picture at full size, which can be read once, from top to bottom."""

    on_white: OnWhite
    source: pyvips.Source  # Its callbacks have to outlive the pipeline.
    orientation: int
    icc_profile: bytes | None
    declared_white: int | None


class Shrunk(NamedTuple):
    """Colours (height × width × channels) on white, and the opacity with which they were laid on it."""

    colours: Samples
    alpha: Pixels | None

    def to_image(self, declared_white: int | None = None) -> Image.Image:
        height, width, channels = self.colours.shape
        pixels = to_eight_bits(self.colours, declared_white)
        return Image.frombytes(_MODES[channels], (width, height), pixels.tobytes())


def lay_on_white(image: pyvips.Image, *, has_alpha: bool = True, white: list[float] | None = None) -> OnWhite:
    """Fill what is transparent, and drop the channels that are neither colour nor opacity.

    Args:
        has_alpha: Whether a channel after the colours is opacity.
        white: Each channel's share of its range in white, unless the colours are grey, RGB or CMYK.
    """
    is_cmyk = image.interpretation == "cmyk"
    channels = 4 if is_cmyk else 3 if image.bands >= 3 else 1
    if image.bands == channels:
        return OnWhite(image, channels)
    if not has_alpha:
        return OnWhite(image[:channels], channels)
    opaque = _OPAQUE.get(image.format, 1)
    background = [share * opaque for share in white or [0 if is_cmyk else 1]]
    colours = image[: channels + 1].flatten(background=background, max_alpha=opaque)
    return OnWhite(colours.bandjoin(image[channels]), channels)


def shrink(on_white: OnWhite, side: int = SMALLEST_WORKING_SIDE) -> Shrunk:
    """Run the pipeline, at a long side near `side`."""
    image, channels = on_white
    factor = reduction(image.width, image.height, side)
    if factor > 1:
        image = image.shrink(min(factor, image.width), min(factor, image.height))
    samples = image.numpy().reshape(image.height, image.width, image.bands)
    alpha = to_eight_bits(samples[..., channels], on_white.opaque) if on_white.has_alpha else None
    return Shrunk(samples[..., :channels], alpha)
