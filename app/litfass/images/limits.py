"""How much one file may cost, and the checks that run before its pixels are decoded."""

import io
import threading
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import NamedTuple

from litfass.errors import ImageError, ImageTooLargeError
from litfass.images.picture import SMALLEST_WORKING_SIDE

# Seven times an A0 sheet at 600 dpi.
MAX_PIXELS = 4_000_000_000
MAX_PAGES = 2_000
# Keeps a server's worker under 500 MB, and has room for a 48-megapixel HEIC.
UPLOAD_DECODE_BYTES = 260_000_000

# A decoder that streams needs time but no memory, so a bound on memory implies one on time.
_NANOSECONDS_PER_BYTE = 6
_HUNGRY_BYTES = 256 * 2**20
_hungry_decode = threading.Lock()
_MAX_READS = 200_000


class Cost(NamedTuple):
    """A decoder's estimate from a file's header: its peak memory, and its time on one ordinary core."""

    memory: float
    nanoseconds: float


class Estimated(ImageError):  # noqa: N818 (it is no failure)
    """Stops a decoder after the header, with what the pixels would cost."""

    def __init__(self, cost: Cost) -> None:
        super().__init__()
        self.cost = cost


@dataclass(frozen=True)
class Limits:
    """The caller's bounds on one file. `file_bytes` is the memory that the file itself takes up.

    A decoder may shrink the picture, as long as its long side keeps `side` pixels.
    """

    max_pixels: int = MAX_PIXELS
    max_bytes: int | None = None
    file_bytes: int = 0
    only_estimates: bool = False
    side: int = SMALLEST_WORKING_SIDE

    def check_pixels(self, width: int, height: int) -> None:
        if width * height > self.max_pixels:
            raise ImageTooLargeError(
                f"the picture has {width} × {height} pixels, "
                f"and the limit is {self.max_pixels / 1e6:g} megapixels"
            ).because("too_many_pixels", width=width, height=height, megapixels=self.max_pixels / 1e6)

    def allows(self, cost: Cost) -> bool:
        return self._objection(cost) is None

    def check(self, width: int, height: int, cost: Cost) -> None:
        self.check_pixels(width, height)
        if objection := self._objection(cost):
            raise ImageTooLargeError(
                f"the picture has {width} × {height} pixels, and in this format {objection}: "
                "save a smaller copy"
            ).because("too_costly", width=width, height=height)

    def admit(self, width: int, height: int, cost: Cost) -> AbstractContextManager[object]:
        """Check a picture, and return the context in which to decode it.

        Hungry decodes take turns, so that peak memory doesn't grow with the number of threads.
        """
        self.check(width, height, cost)
        if self.only_estimates:
            raise Estimated(cost)
        hungry_bytes = _HUNGRY_BYTES if self.max_bytes is None else self.max_bytes / 8
        return _hungry_decode if cost.memory > hungry_bytes else nullcontext()

    def _objection(self, cost: Cost) -> str | None:
        if self.max_bytes is None:
            return None
        memory = cost.memory + self.file_bytes
        if memory > self.max_bytes:
            return f"it needs {memory / 1e6:,.0f} MB to decode, where the limit is {self.max_bytes / 1e6:,.0f} MB"
        if cost.nanoseconds > _NANOSECONDS_PER_BYTE * self.max_bytes:
            return "it takes too long to decode"
        return None


class RationedBytes(io.BytesIO):
    """A file in memory that can be read only so often.

    Headers are parsed in Python, a read for each part, so millions of tiny parts would take minutes.
    """

    _reads = 0

    def read(self, size: int | None = -1, /) -> bytes:
        self._reads += 1
        if self._reads > _MAX_READS:
            raise ImageTooLargeError("the file consists of too many parts: save it again as a JPEG or PNG")
        return super().read(size)
