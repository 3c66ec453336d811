"""Publish small manifests on the loopback server, and harvest them."""

import pickle

import numpy as np

from iiif_server import COLOURS, Card
from litfass.errors import ImageError
from litfass.images import read_picture
from litfass.sources.iiif import IiifSource

UPRIGHT = ["red", "green", "blue", "yellow"]


class Site:
    def __init__(self, server, scratch):
        self.server = server
        self.base = server.base
        self.host = server.base.removeprefix("http://")
        self.scratch = scratch

    def image(self, name, card=None, **properties):
        """Serve a card, and return the body that paints it."""
        card = self.server.cards[f"/cards/{name}"] = card or Card()
        address = f"{self.base}/cards/{name}"
        return {
            "id": f"{address}/full/{'max' if card.version == 3 else 'full'}/0/default.jpg",
            "type": "Image",
            "service": [card.service(address)],
            "width": card.width,
            "height": card.height,
            **properties,
        }

    def canvas(self, name, body=None, **properties):
        annotation = {"motivation": "painting", "body": body or self.image(name, Card(40, 60))}
        return {"id": f"{self.base}/canvas/{name}", "items": [{"items": [annotation]}], **properties}

    def manifest(self, canvases=None, path="/m", **properties):
        canvases = canvases or [self.canvas("1")]
        self.server.documents[path] = {"type": "Manifest", "label": "Album", "items": canvases, **properties}
        return {"id": self.base + path, "type": "Manifest"}

    def collection(self, items, path="/c"):
        self.server.documents[path] = {"type": "Collection", "items": items}

    def source(self, path="/m", language="en", rate=10_000):
        return IiifSource(path if "://" in path else self.base + path, self.scratch, rate, language)

    def walk(self, path="/m", **options):
        source = self.source(path, **options)
        listing = source.walk()
        source.finish()
        return listing

    def fields(self, path="/m", **options):
        """The first canvas's."""
        return next(iter(self.walk(path, **options).records.values())).fields

    def picture(self, path="/m"):
        """The first canvas's."""
        source = self.source(path)
        return decoded(source.open(next(iter(source.walk().files))))

    def open_all(self, path):
        """Each listed picture's failure, or None."""
        source = self.source(path)
        failures = []
        for picture in source.walk().files:
            try:
                source.open(picture)
                failures.append(None)
            except ImageError as error:
                failures.append(str(error))
        return failures

    def requested(self, part=""):
        return [path for _, path in self.server.requests if part in path]


def decoded(original):
    original = pickle.loads(pickle.dumps(original))
    return original.adjust(read_picture(original.content))


def pairs(*labels_and_values):
    return [{"label": label, "value": value} for label, value in labels_and_values]


def corners(picture):
    """The names of the colours near the top left, top right, bottom left and bottom right."""
    rows, columns = picture.pixels.shape[:2]
    samples = [
        picture.pixels[rows * y // 20, columns * x // 20].astype(int) for y in (1, 19) for x in (1, 19)
    ]
    return [min(COLOURS, key=lambda name: np.abs(sample - COLOURS[name]).sum()) for sample in samples]
