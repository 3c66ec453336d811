"""Walk a IIIF collection, and fetch its canvases' pictures."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from litfass.catalogue.addresses import public_text
from litfass.errors import ImageError
from litfass.progress import progress_bar
from litfass.sources.iiif.downloads import ImageDownloader, image_host
from litfass.sources.iiif.fetching import Fetcher, FetchError, host_of
from litfass.sources.iiif.json_ld import MALFORMED, Node, address_of, id_of, type_of
from litfass.sources.iiif.metadata import ManifestRecord
from litfass.sources.iiif.naming import canvas_names, manifest_path, tagged
from litfass.sources.iiif.outages import OutageGuard
from litfass.sources.iiif.presentation import CanvasImage, canvases, children, image_of
from litfass.sources.source import Harvested, Listing, Original, Stamp

_MAX_DOCUMENTS = 5_000_000


class _Reference(NamedTuple):
    """A collection's mention of another document."""

    url: str
    node: Any


class IiifSource:
    """A collection or manifest as a source of pictures, one for each canvas.

    Args:
        location: The address, with any password or key that it needs.
        scratch: A folder where documents wait until `finish`, so that an interrupted harvest resumes.
        per_second: The most requests a second.
        language: The language to take texts in, where a document has several.
        apart: Labels that keep their own keys, even if they name a public field.
    """

    version_identifies_content = True

    def __init__(
        self, location: str, scratch: Path, per_second: float, language: str, apart: tuple[str, ...] = ()
    ) -> None:
        self.location = location
        self._language = language
        self._apart = apart
        self._scratch = scratch / f"harvest-{xxhash.xxh3_64_hexdigest(os.fsencode(location))}.sqlite"
        self._pending: list[_Reference] = []
        self._manifest_paths: set[str] = set()
        self._images: dict[bytes, CanvasImage] = {}
        fetcher = Fetcher(per_second)
        self._document_guard = OutageGuard(
            lambda url, retry: fetcher.get(url, retry=retry), self._documents_at
        )
        self._image_guard = OutageGuard(ImageDownloader(fetcher).download, self._images_at)

    def walk(self) -> Listing:
        listing = Listing()
        seen = set()
        self._manifest_paths.clear()
        self._pending = [_Reference(self.location, None)]
        with (
            closing(sqlite3.connect(self._scratch, isolation_level=None)) as kept,
            progress_bar("Harvesting", 1, "documents") as bar,
        ):
            kept.execute("CREATE TABLE IF NOT EXISTS documents (url TEXT PRIMARY KEY, content BLOB)")
            while self._pending:
                reference = self._pending.pop()
                if reference.url not in seen:
                    seen.add(reference.url)
                    try:
                        if len(seen) > _MAX_DOCUMENTS:
                            raise FetchError(f"the collection has more than {_MAX_DOCUMENTS:,} documents")
                        self._visit(reference, kept, listing)
                    except FetchError as error:
                        self._skip(reference, str(error), listing)
                    except MALFORMED:
                        self._skip(reference, "it is not a well-formed IIIF manifest or collection", listing)
                bar.total = bar.n + 1 + len(self._pending)
                bar.update()
        return listing

    def digest(self, path: bytes) -> None:
        """Finding moves isn't worth a download."""

    def open(self, path: bytes) -> Original:
        image = self._images[path]
        try:
            return self._image_guard.run(image, image_host(image))
        except FetchError as error:
            raise ImageError(f"the image can't be fetched: {error}") from None

    def reopen(self, path: bytes, stamp: Stamp) -> None:
        """No image is kept, so it would cost a download."""

    def finish(self) -> None:
        self._scratch.unlink(missing_ok=True)

    def _visit(self, reference: _Reference, kept: sqlite3.Connection, listing: Listing) -> None:
        # Version 2 may embed a collection instead of linking to it.
        is_embedded = type_of(reference.node) == "Collection" and children(reference.node)
        document = reference.node if is_embedded else self._load(reference.url, kept)
        if type_of(document) == "Manifest":
            self._list_canvases(document, reference.url, listing)
        else:
            for child in reversed(children(document)):
                self._pending.append(_Reference(address_of(child, reference.url), child))

    def _load(self, url: str, kept: sqlite3.Connection) -> Node:
        stored = kept.execute("SELECT content FROM documents WHERE url = ?", (url,)).fetchone()
        content = stored[0] if stored else self._document_guard.run(url, host_of(url))
        document: Node = json.loads(content)
        if type_of(document) not in ("Manifest", "Collection"):
            raise ValueError(type_of(document))
        kept.execute("INSERT OR IGNORE INTO documents (url, content) VALUES (?, ?)", (url, content))
        return document

    def _skip(self, reference: _Reference, reason: str, listing: Listing) -> None:
        listing.fail(os.fsencode(self._claim_path(reference.url)), reason)
        if type_of(reference.node) != "Manifest":
            listing.unseen.add(b"")  # Nobody knows which manifests it would have listed.

    def _claim_path(self, url: str) -> str:
        """A document's path. Two addresses may differ only in a parameter that counts as secret."""
        path = manifest_path(url, self.location)
        if path in self._manifest_paths:
            path = tagged(path, url)
        self._manifest_paths.add(path)
        return path

    def _list_canvases(self, manifest: Node, url: str, listing: Listing) -> None:
        nodes = canvases(manifest)
        if not nodes:
            raise FetchError("the manifest has no canvases")
        record = ManifestRecord(manifest, url, self._language, self._apart)
        images = [_image_or_reason(node, url) for node in nodes]
        addresses = [image.address if isinstance(image, CanvasImage) else "" for image in images]
        names = canvas_names([id_of(node) for node in nodes], addresses, self.location)
        parent = self._claim_path(url)
        for position, (node, image, name) in enumerate(zip(nodes, images, names, strict=True), 1):
            path = os.fsencode(f"{parent}/{name}")
            if isinstance(image, str):
                listing.fail(path, image)
                continue
            try:
                fields, stands_alone = record.of_canvas(node, position if len(nodes) > 1 else None)
            except MALFORMED:
                listing.fail(path, "the canvas's description is not well-formed")
                continue
            fields = {key: public_text(cell, self.location) for key, cell in fields.items()}
            listing.files[path] = Stamp(0, image.version)
            listing.records[path] = (
                Harvested(fields, "", 1) if stands_alone else Harvested(fields, parent, position)
            )
            self._images[path] = image

    def _documents_at(self, host: str) -> list[str]:
        return [reference.url for reference in reversed(self._pending) if host_of(reference.url) == host]

    def _images_at(self, host: str) -> list[CanvasImage]:
        return [image for image in self._images.values() if image_host(image) == host]


def _image_or_reason(canvas: Node, url: str) -> CanvasImage | str:
    try:
        return image_of(canvas, url) or "the canvas has no image"
    except MALFORMED:
        return "the canvas's image, region or rotation is not well-formed"
