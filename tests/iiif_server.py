"""A loopback IIIF server, written from Presentation 2.1 and 3.0 and Image 1.1, 2.1 and 3.0."""

import json
import re
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from litfass.demo import draw_poster
from litfass.images import encode_jpeg, resize

FULL = (4020, 5688)
LISTED = [(251, 356), (1005, 1422), (2010, 2844)]
# Image number -> (Image API version, compliance level).
SERVICES = {0: (2, 2), 1: (2, 0), 2: (3, 1), 3: (3, 0), 4: (3, 2)}


# A card's quarters: top left, top right, bottom left, bottom right.
COLOURS = {"red": (220, 0, 0), "green": (0, 180, 0), "blue": (0, 0, 220), "yellow": (240, 220, 0)}


@dataclass
class Card:
    """An image service whose picture shows by its four colours how it was cropped and turned."""

    width: int = 2000
    height: int = 3000
    version: int = 3
    level: int = 1
    sizes: tuple = ()

    def service(self, address):
        if self.version == 3:
            return {"id": address, "type": "ImageService3", "profile": f"level{self.level}"}
        if self.version == 2:
            return {"@id": address, "profile": f"http://iiif.io/api/image/2/level{self.level}.json"}
        profile = f"http://library.stanford.edu/iiif/image-api/1.1/compliance.html#level{self.level}"
        return {"@id": address, "profile": profile}

    def info(self, address):
        sizes = [{"width": width, "height": height} for width, height in self.sizes]
        return {**self.service(address), "width": self.width, "height": self.height, "sizes": sizes}

    def image(self, region, size, quality):
        """A JPEG, or None for what this version and level don't offer."""
        whole = "max" if self.version == 3 else "full"
        listed = [f"{width},{height if self.version == 3 else ''}" for width, height in self.sizes]
        if quality != ("native" if self.version == 1 else "default"):
            return None
        if self.level == 0 and (region != "full" or size not in (whole, *listed)):
            return None
        x, y, width, height = (
            (0, 0, self.width, self.height) if region == "full" else map(int, region.split(","))
        )
        columns = width if size == whole else int(size.partition(",")[0])
        if columns > width:
            return None
        rows = round(height * columns / width)
        right = np.linspace(x, x + width, columns, endpoint=False) >= self.width / 2
        lower = np.linspace(y, y + height, rows, endpoint=False) >= self.height / 2
        return encode_jpeg(np.array([*COLOURS.values()], np.uint8)[2 * lower[:, None] + right])


class IiifServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.base = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.faults = [], {}  # (time, path), and path pattern -> [(status, headers), ...].
        self.documents = _documents(self.base)
        self.cards = {}  # A service's path -> its Card.
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


def _service(base, number):
    version, level = SERVICES[number]
    if version == 2:
        return {
            "@context": "http://iiif.io/api/image/2/context.json",
            "@id": f"{base}/image/{number}",
            "profile": f"http://iiif.io/api/image/2/level{level}.json",
        }
    return {"id": f"{base}/image/{number}", "type": "ImageService3", "profile": f"level{level}"}


def _documents(base):
    size = {"width": FULL[0], "height": FULL[1]}

    def canvas2(number):
        image = {
            "@id": f"{base}/originals/{number}.tif",
            "@type": "dctypes:Image",
            "service": _service(base, number),
            **size,
        }
        return {
            "@id": f"{base}/canvas/{number}",
            "@type": "sc:Canvas",
            "label": ["recto", "verso"][number],
            "images": [{"resource": image}],
            **size,
        }

    def manifest3(name, number):
        image = {
            "id": f"{base}/plain/{number}.jpg",
            "type": "Image",
            **({"service": [_service(base, number)], **size} if number in SERVICES else {}),
        }
        page = {
            "type": "AnnotationPage",
            "items": [{"motivation": "painting", "body": {"type": "Choice", "items": [image]}}],
        }
        return {
            "id": f"{base}/{name}",
            "type": "Manifest",
            "label": {"de": [f"Plakat {number}"], "en": [f"Poster {number}"]},
            "rights": "http://creativecommons.org/licenses/by/4.0/",
            "requiredStatement": {
                "label": {"en": ["Attribution"]},
                "value": {"none": ["<p>The <b>Library</b></p>"]},
            },
            "homepage": [{"id": f"{base}/record/{number}", "type": "Text"}],
            "items": [{"id": f"{base}/{name}/canvas/1", "type": "Canvas", "items": [page], **size}],
        }

    def link(name, kind):
        return {"@id": f"{base}/{name}", "@type": f"sc:{kind}"}

    return {
        "/top": {**link("top", "Collection"), "first": f"{base}/page1"},
        "/page1": {
            **link("page1", "Collection"),
            "members": [link("two-sided", "Manifest"), link("top", "Collection")],
            "next": f"{base}/page2",
        },
        "/page2": {
            **link("page2", "Collection"),
            "collections": [link("nested", "Collection")],
            "manifests": [link("m5", "Manifest")],
        },
        "/nested": {
            "id": f"{base}/nested",
            "type": "Collection",
            "items": [{"id": f"{base}/m{n}", "type": "Manifest"} for n in (2, 3, 4)],
        },
        "/two-sided": {
            **link("two-sided", "Manifest"),
            "label": [{"@value": "Flugblatt", "@language": "de"}, {"@value": "Leaflet", "@language": "en"}],
            "metadata": [
                {"label": "Datum", "value": "1918"},
                {"label": "Künstler", "value": ["A", "B"]},
                {"label": "Notiz", "value": "intern"},
            ],
            "attribution": "The Archive",
            "sequences": [{"canvases": [canvas2(0), canvas2(1)]}],
        },
        **{f"/m{number}": manifest3(f"m{number}", number) for number in (2, 3, 4, 5)},
    }


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.requests.append((time.monotonic(), self.path))
        fault = next(
            (
                queue.pop(0)
                for pattern, queue in self.server.faults.items()
                if queue and re.match(pattern, self.path)
            ),
            None,
        )
        content = b"<p>Sorry</p>" if fault else self._content()
        status, headers = fault or (404 if content is None else 200, {})
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for header in {**headers, "Content-Length": len(body)}.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def _content(self):
        service, _, request = self.path.rpartition("/")
        if request == "info.json" and service in self.server.cards:
            return self.server.cards[service].info(self.server.base + service)
        found = re.fullmatch(r"(.+)/([^/]+)/([^/]+)/0/(\w+)\.jpg", self.path)
        if found and found[1] in self.server.cards:
            return self.server.cards[found[1]].image(*found.groups()[1:])
        if found := re.fullmatch(r"/plain/(5)\.jpg", self.path):
            return encode_jpeg(np.asarray(draw_poster(5).image))
        if not (
            found := re.fullmatch(r"/image/(\d)/(?:info\.json|full/(\d+),(\d*)/0/default\.jpg)", self.path)
        ):
            return self.server.documents.get(self.path)
        number, width, height = (int(part or 0) for part in found.groups())
        version, level = SERVICES[number]
        most = {"maxWidth": 600, "maxHeight": 900} if number == 4 else {}
        if not width:
            return {
                **_service(self.server.base, number),
                "width": FULL[0],
                "height": FULL[1],
                "sizes": [{"width": w, "height": h} for w, h in LISTED],
                **most,
            }
        listed = [(w, h if version == 3 else 0) for w, h in LISTED]
        if (level == 0 and (width, height) not in listed) or width > most.get("maxWidth", FULL[0]):
            return None
        return encode_jpeg(
            resize(np.asarray(draw_poster(number).image), width, round(width * FULL[1] / FULL[0]))
        )
