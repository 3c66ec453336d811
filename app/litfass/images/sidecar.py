"""The orientation that a photo manager has noted in an XMP file beside a picture."""

import os
import re

_MAX_BYTES = 2**20
# XMP writes a simple property either as an attribute or as an element.
_ORIENTATION = rb"""tiff:Orientation\s*(?:=\s*["']|>)\s*([1-8])\b"""
_MEANT_FOR = (
    rb"""(?:photoshop:SidecarForExtension|crs:RawFileName)\s*(?:=\s*["']|>)(?:[^"'<]{0,255}\.)?(\w+)"""
)


def overruled(orientation: int | None, path: str | os.PathLike[str]) -> int | None:
    """A sidecar's orientation is newer than the file's own, so it wins, unless the codec has turned the picture."""
    return None if orientation is None else read_orientation(path) or orientation


def read_orientation(path: str | os.PathLike[str]) -> int | None:
    """The EXIF orientation in `name.jpg.xmp` or else `name.xmp`, if there is one."""
    # Plain strings, since this runs for every file and nearly always finds nothing.
    stem, extension = os.path.splitext(path)  # noqa: PTH122
    for sidecar in (f"{stem}{extension}.xmp", f"{stem}{extension}.XMP", f"{stem}.xmp", f"{stem}.XMP"):
        if not os.access(sidecar, os.R_OK) or not os.path.isfile(sidecar):  # noqa: PTH113
            continue
        with open(sidecar, "rb") as file:  # noqa: PTH123
            xmp = file.read(_MAX_BYTES)
        # `name.xmp` may belong to a raw file, from which `name.jpg` was exported upright.
        meant_for = re.search(_MEANT_FOR, xmp)
        if meant_for and f".{meant_for[1].decode()}".lower() != extension.lower():
            continue
        if orientation := re.search(_ORIENTATION, xmp):
            return int(orientation[1])
    return None
