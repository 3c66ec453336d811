"""What the server tells the process that builds a pyramid."""

from pathlib import Path
from typing import NamedTuple

from litfass.images import Size


class Job(NamedTuple):
    """Save a page (from 1) of `original` as `target`, in the upright `size`, if it looks like `preview`."""

    original: Path
    page: int
    size: Size
    preview: bytes
    target: Path
    max_bytes: int
