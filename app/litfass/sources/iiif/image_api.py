"""What an Image API 1, 2 or 3 service offers, and how to ask it for an image near working size."""

import math
import re
from dataclasses import dataclass
from typing import NamedTuple

from litfass.images import Size
from litfass.images.picture import SMALLEST_WORKING_SIDE, WORKING_SIDE
from litfass.sources.iiif.framing import Adjustment, Framing
from litfass.sources.iiif.json_ld import Node, nodes_of, size_of, type_of

# Version 1 was published under Stanford's address, which has "image-api" in it.
_VERSION = re.compile(r"ImageService([123])|/image/([123])[/.]|/image-api/")


class ImageRequest(NamedTuple):
    address: str
    adjustment: Adjustment


def _self_description(service: Node) -> str:
    return f"{type_of(service)} {service.get('@context')} {service.get('profile')}"


def is_image_service(service: Node) -> bool:
    return any(word in _self_description(service) for word in ("ImageService", "/image", "level"))


@dataclass(frozen=True, slots=True)
class ImageService:
    address: str
    version: int
    scales_freely: bool  # Compliance level 1 or 2, which also cut out regions.
    size: Size | None
    listed_sizes: tuple[Size, ...]
    max_width: float
    max_height: float
    max_area: float

    @classmethod
    def parse(cls, node: Node, address: str, known: "ImageService | None" = None) -> "ImageService":
        """Read a manifest's `service`, or an `info.json`. `known` fills in what the latter leaves out."""
        if found := _VERSION.search(_self_description(node)):
            version = int(found[1] or found[2] or 1)
        else:
            version = known.version if known else 2
        if level := re.search(r"level([012])", str(node.get("profile"))):
            scales_freely = level[1] != "0"
        else:
            scales_freely = bool(known and known.scales_freely)
        # Version 2 keeps the limits in its profile.
        limits = node | next(iter(nodes_of(node.get("profile"))), {})
        max_width = float(limits.get("maxWidth") or math.inf)
        return cls(
            address=address.removesuffix("/info.json").rstrip("/"),
            version=version,
            scales_freely=scales_freely,
            size=size_of(node),
            listed_sizes=tuple(sorted(filter(None, map(size_of, nodes_of(node.get("sizes")))))),
            max_width=max_width,
            max_height=float(limits.get("maxHeight") or max_width),
            max_area=float(limits.get("maxArea") or math.inf),
        )

    def scaled_request(self, full: Size, framing: Framing) -> ImageRequest:
        """Ask a service that scales freely for the region. Rotating is optional for it, so that is left to do."""
        box = framing.box(full)
        size = Size(box.width, box.height)
        region = "full" if size == full else ",".join(map(str, box))
        remaining = Framing("full", framing.mirrored, framing.degrees)
        return ImageRequest(self._url(region, f"{self._working_width(size)},"), Adjustment(remaining, size))

    def fixed_requests(self, framing: Framing) -> list[ImageRequest]:
        """Ask for the sizes that even a level 0 service has, best first: those listed, and the full one."""
        # Each must be in its version's canonical spelling, since the server may be a folder of files.
        spellings = {
            size: f"{size.width},{size.height if self.version == 3 else ''}" for size in self.listed_sizes
        }
        ample = [text for size, text in spellings.items() if self._suffices(size, framing)]
        small = [text for text in spellings.values() if text not in ample]
        sizes = [*ample[:1], "max" if self.version == 3 else "full", *small[-1:]]
        return [ImageRequest(self._url("full", size), Adjustment(framing, self.size)) for size in sizes]

    def _suffices(self, listed: Size, framing: Framing) -> bool:
        full = self.size or listed
        box = framing.box(full)
        return max(box.width, box.height) * listed.width / full.width >= SMALLEST_WORKING_SIDE

    def _working_width(self, size: Size) -> int:
        """Never more than the image has, or than the server allows."""
        scale = min(
            1,
            WORKING_SIDE / max(size),
            self.max_width / size.width,
            self.max_height / size.height,
            math.sqrt(abs(self.max_area) / (size.width * size.height)),
        )
        return max(1, int(size.width * scale))

    def _url(self, region: str, size: str) -> str:
        return f"{self.address}/{region}/{size}/0/{'native' if self.version == 1 else 'default'}.jpg"
