"""The addresses at which a canvas's image may be had near working size, best first."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from litfass.images.picture import SMALLEST_WORKING_SIDE, WORKING_SIDE
from litfass.sources.iiif.fetching import FetchError
from litfass.sources.iiif.presentation import Canvas, as_list, id_of, size_of, type_of


def _scales_freely(service: dict[str, Any]) -> bool:
    profile = str(service.get("profile"))
    return "level1" in profile or "level2" in profile


def _is_version_3(service: dict[str, Any]) -> bool:
    return type_of(service) == "ImageService3" or "/image/3/" in str(service.get("@context"))


def _is_image_service(service: Any) -> bool:
    about = (
        f"{type_of(service)} {service.get('@context')} {service.get('profile')}"
        if isinstance(service, dict)
        else ""
    )
    return "ImageService" in about or "/image" in about or "level" in about


def _working_width(size: tuple[int, int], limits: dict[str, Any]) -> int:
    """Never more than the image has, or than the server allows."""
    width, height = size
    most_wide = limits.get("maxWidth", width)
    scale = min(
        1,
        WORKING_SIDE / max(size),
        most_wide / width,
        limits.get("maxHeight", limits.get("maxWidth", height)) / height,
    )
    return max(1, int(width * min(scale, (limits.get("maxArea", width * height) / (width * height)) ** 0.5)))


def _size_from_info(info: dict[str, Any]) -> str:
    full, version_3 = size_of(info), _is_version_3(info)
    if full and _scales_freely(info):
        limits = info | next((entry for entry in as_list(info.get("profile")) if isinstance(entry, dict)), {})
        return f"{_working_width(full, limits)},"
    # A level 0 server has only the sizes that it lists, each under its version's canonical spelling.
    sizes = sorted(filter(None, map(size_of, as_list(info.get("sizes")))))
    if not sizes:
        return "max" if version_3 else "full"
    width, height = next((size for size in sizes if max(size) >= SMALLEST_WORKING_SIDE), sizes[-1])
    return f"{width},{height}" if version_3 else f"{width},"


def image_addresses(canvas: Canvas, get: Callable[[str], bytes]) -> Iterator[str]:
    """`info.json` is only fetched if the manifest says too little, or the first address is refused."""
    assert canvas.resource is not None
    service = next(filter(_is_image_service, as_list(canvas.resource.get("service"))), None)
    if service:
        base = id_of(service).removesuffix("/info.json").rstrip("/")
        if canvas.size and _scales_freely(service):
            yield f"{base}/full/{_working_width(canvas.size, {})},/0/default.jpg"
        try:
            yield f"{base}/full/{_size_from_info(json.loads(get(f'{base}/info.json')))}/0/default.jpg"
        except FetchError as error:
            if error.transient:
                raise
        except (ValueError, TypeError, AttributeError):
            pass  # The manifest's own address may still work.
    yield id_of(canvas.resource)
