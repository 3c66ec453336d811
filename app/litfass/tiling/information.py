"""A picture's `info.json` (IIIF Image API 3.0, section 5)."""

import math
from typing import Any

from litfass.images import Size
from litfass.tiling.parameters import COMPLIANCE, MAX_AREA, MAX_SIDE, QUALITIES, TILE_SIDE, largest_size

CONTEXT = "http://iiif.io/api/image/3/context.json"


def image_information(address: str, full: Size) -> dict[str, Any]:
    """`address` is the service's, without `/info.json`."""
    factors = [1]
    while max(full) > factors[-1] * TILE_SIDE:
        factors.append(2 * factors[-1])
    sizes = [
        Size(math.ceil(full.width / factor), math.ceil(full.height / factor)) for factor in factors[::-1]
    ]
    return {
        "@context": CONTEXT,
        "id": address,
        "type": "ImageService3",
        "protocol": "http://iiif.io/api/image",
        "profile": COMPLIANCE,
        "width": full.width,
        "height": full.height,
        "maxWidth": MAX_SIDE,
        "maxHeight": MAX_SIDE,
        "maxArea": MAX_AREA,
        "sizes": [size._asdict() for size in sizes if size == largest_size(size)],
        "tiles": [{"width": TILE_SIDE, "height": TILE_SIDE, "scaleFactors": factors}],
        "extraQualities": [quality for quality in QUALITIES if quality != "default"],
        "extraFeatures": ["mirroring"],
    }
