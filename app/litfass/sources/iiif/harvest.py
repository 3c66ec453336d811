"""Walk a IIIF collection, and read its canvases' pictures."""

import json
import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

import xxhash

from litfass.errors import ImageError
from litfass.images import Picture, read_picture
from litfass.progress import progress_bar
from litfass.sources.folder import Listing
from litfass.sources.iiif.fetching import Fetcher, FetchError
from litfass.sources.iiif.image_api import image_addresses
from litfass.sources.iiif.presentation import Canvas, as_list, canvases, children, id_of, type_of

_MAX_DOCUMENTS = 5_000_000
_MALFORMED = (ValueError, TypeError, AttributeError, KeyError, RecursionError)


def _path(url: str) -> bytes:
    """An address as an item's path: without the scheme, and without any password."""
    return os.fsencode(re.sub(r"^\w+://([^/]*@)?", "", url))


class IiifSource:
    """Documents wait in `scratch` until `finish`, so that an interrupted harvest doesn't fetch them again."""

    def __init__(self, location: str, scratch: Path, per_second: float, language: str) -> None:
        self.location, self._language = location, language
        self._scratch = scratch / f"harvest-{xxhash.xxh3_64_hexdigest(os.fsencode(location))}.sqlite"
        self._fetcher = Fetcher(per_second)
        self._canvases: dict[bytes, Canvas] = {}

    def walk(self) -> Listing:
        listing, seen = Listing(), set()
        pending: list[Any] = [self.location]
        with (
            closing(sqlite3.connect(self._scratch, isolation_level=None)) as kept,
            progress_bar("Harvesting", 1, "documents") as bar,
        ):
            kept.execute("CREATE TABLE IF NOT EXISTS documents (url TEXT PRIMARY KEY, content BLOB)")
            while pending:
                reference = pending.pop()
                url = id_of(reference)
                if url not in seen:
                    seen.add(url)
                    try:
                        if len(seen) > _MAX_DOCUMENTS:
                            raise FetchError(f"the collection has more than {_MAX_DOCUMENTS:,} documents")
                        pending += reversed(self._visit(reference, kept, listing))
                    except (FetchError, *_MALFORMED) as error:
                        cause = (
                            error
                            if isinstance(error, FetchError)
                            else "it is not a well-formed IIIF manifest or collection"
                        )
                        listing.fail(_path(url), f"{cause}")
                        if type_of(reference) != "Manifest":
                            listing.unseen.add(b"")  # Nobody knows which manifests it would have listed.
                bar.total = bar.n + 1 + len(pending)
                bar.update()
        return listing

    def _visit(self, reference: Any, kept: sqlite3.Connection, listing: Listing) -> list[Any]:
        url = id_of(reference)
        # Version 2 may embed a collection instead of linking to it.
        if type_of(reference) == "Collection" and children(reference):
            return children(reference)
        stored = kept.execute("SELECT content FROM documents WHERE url = ?", (url,)).fetchone()
        content = stored[0] if stored else self._fetcher.get(url)
        document = json.loads(content)
        if type_of(document) not in ("Manifest", "Collection"):
            raise ValueError(url)
        kept.execute("INSERT OR IGNORE INTO documents VALUES (?, ?)", (url, content))
        if type_of(document) == "Collection":
            return children(document)
        found = [*canvases(document, re.sub(r"//[^/]*@", "//", url), self._language)]
        if not found:
            raise FetchError("the manifest has no canvases")
        for canvas in found:
            path = _path(url) + b"/" + os.fsencode(canvas.name)
            if canvas.resource is None:
                listing.fail(path, "the canvas has no image")
                continue
            # In place of a size and a time: an image at another address counts as changed.
            addresses = [id_of(canvas.resource), *map(id_of, as_list(canvas.resource.get("service")))]
            listing.files[path] = (0, xxhash.xxh3_64_intdigest(json.dumps(addresses).encode()) >> 1)
            listing.descriptions[path] = canvas.fields
            self._canvases[path] = canvas
        return []

    def digest(self, path: bytes) -> None:
        """Finding renames isn't worth a download."""

    def read(self, path: bytes) -> tuple[bytes, Picture]:
        canvas, refusal = self._canvases[path], None
        try:
            for address in image_addresses(canvas, self._fetcher.get):
                try:
                    content = self._fetcher.get(address)
                except FetchError as error:
                    if error.transient:
                        raise
                    refusal = error
                    continue
                picture = read_picture(content)
                if (
                    canvas.size
                    and abs(canvas.size[0] * picture.height / (canvas.size[1] * picture.width) - 1) < 0.01
                ):
                    picture = Picture(picture.pixels, *canvas.size)
                return xxhash.xxh3_128_digest(content), picture
        except FetchError as error:
            refusal = error
        raise ImageError(f"the image can't be fetched: {refusal}")

    def finish(self) -> None:
        self._scratch.unlink(missing_ok=True)
