"""The paths of manifests and canvases. They are public, and an item's id depends on its path."""

import re
from collections import Counter

import xxhash

from litfass.catalogue.addresses import public_address, without_keys


def manifest_path(url: str, location: str) -> str:
    """A document's address without its scheme and its secrets."""
    return re.sub(r"^\w+://", "", public_address(url, location))


def tagged(name: str, identity: str) -> str:
    """Tell a name from its namesakes by a short hash of what differs."""
    return f"{name}-{xxhash.xxh3_64_hexdigest(identity.encode())[:10]}".lstrip("-")


def canvas_names(ids: list[str], image_addresses: list[str], location: str) -> list[str]:
    """Name a manifest's canvases after the ends of their ids, so that inserting one doesn't shift the others.

    Where those collide, the whole id decides, and failing that the image's address.
    """
    ends = ["-".join(without_keys(canvas_id, location).split("/")[-2:]) for canvas_id in ids]
    names = [public_address(end, location) for end in ends]
    for addresses in (ids, image_addresses):
        counts = Counter(names)
        names = [
            tagged(name, public_address(address, location))
            if address and (counts[name] > 1 or not name)
            else name
            for name, address in zip(names, addresses, strict=True)
        ]
    # What still collides is the same image, shown again.
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if name and seen[name] == 1 else f"{name}~{seen[name]}")
    return distinct
