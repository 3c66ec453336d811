"""Make the pictures that visitors and scanners would make of a poster. The tests use them too."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from litfass.images import Pixels, encode_jpeg, resize


def _corners(width: float, height: float) -> Pixels:
    return np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)


def _turned(points: Pixels, degrees: float) -> Pixels:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    centre = points.mean(axis=0)
    turned: Pixels = ((points - centre) @ np.array([(cos, sin), (-sin, cos)]) + centre).astype(np.float32)
    return turned


def detail(poster: Pixels, random: Generator) -> bytes:
    """10–30% of the area from anywhere, tilted by up to 15°, in slight perspective, as a poor JPEG."""
    height, width = poster.shape[:2]
    share, shape = np.sqrt(random.uniform(0.1, 0.3)), random.uniform(0.8, 1.25)
    size = np.array([width * share * shape, height * share / shape])
    region = _turned(_corners(*size), random.uniform(-15, 15)) + random.uniform(-0.04, 0.04, (4, 2)) * size
    region -= region.min(axis=0)
    region += random.uniform(0, 1, 2) * np.maximum(0, (width, height) - region.max(axis=0))
    out_width, out_height = (size * random.uniform(1, 2)).astype(int).tolist()
    transform = cv2.getPerspectiveTransform(region.astype(np.float32), _corners(out_width, out_height))
    crop = cv2.warpPerspective(poster, transform, (out_width, out_height), borderMode=cv2.BORDER_REPLICATE)
    return encode_jpeg(crop, int(random.integers(50, 80)))


def wall(posters: Sequence[Pixels], random: Generator, turn: float = 4) -> tuple[Pixels, list[Pixels]]:
    """A photo of posters on a mottled wall, with glare, and each poster's corners as shares of the photo."""
    width, height = 1600, 1200
    canvas = resize(random.integers(90, 170, (30, 40, 3), np.uint8), width, height)
    rows = 1 if len(posters) <= 3 else 2
    columns = -(-len(posters) // rows)
    outlines = []
    for number, poster in enumerate(posters):
        scale = 0.8 * min(width / columns / poster.shape[1], height / rows / poster.shape[0])
        size = np.array([poster.shape[1], poster.shape[0]]) * scale
        small = resize(poster, round(size[0]), round(size[1]))
        centre = ((number % columns + 0.5) * width / columns, (number // columns + 0.5) * height / rows)
        place = _turned(_corners(*size), random.uniform(-turn, turn)) - size / 2 + centre
        place = (place + random.uniform(-0.06, 0.06, (4, 2)) * size).astype(np.float32)
        transform = cv2.getPerspectiveTransform(_corners(*size), place)
        cv2.warpPerspective(small, transform, (width, height), canvas, borderMode=cv2.BORDER_TRANSPARENT)
        outlines.append(place / (width, height))
    x, y = np.meshgrid(
        np.linspace(0, 1, width, dtype=np.float32), np.linspace(0, 1, height, dtype=np.float32)
    )
    glare = 130 * np.exp(-((x - random.random()) ** 2 + (y - random.random()) ** 2) / 0.015)
    lit = cv2.GaussianBlur(canvas, (0, 0), 1.0) * (0.65 + 0.3 * x[..., None]) + glare[..., None]
    return lit.clip(0, 255).astype(np.uint8), outlines


def with_chart(poster: Pixels) -> Pixels:
    """A scan with the studio's colour chart and ruler, which are the same on every scan."""
    scan = np.full((1000, 800, 3), 40, np.uint8)
    scan[20:840, 110:780] = resize(poster, 670, 820)
    patches = np.random.default_rng(0).integers(0, 256, (24, 3))
    for number, colour in enumerate(patches.tolist()):
        x, y = 115 + number % 12 * 55, 860 + number // 12 * 65
        cv2.rectangle(scan, (x, y), (x + 48, y + 40), colour, -1)
        cv2.putText(scan, f"C{number}", (x, y + 58), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (255, 255, 255), 2)
    scan[20:980, 15:90] = 235
    for tick in range(96):
        cv2.line(scan, (15, 22 + tick * 10), (45 if tick % 5 == 0 else 30, 22 + tick * 10), (0, 0, 0), 2)
        if tick % 5 == 0:
            cv2.putText(
                scan, str(tick // 5), (50, 38 + tick * 10), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (0, 0, 0), 2
            )
    return scan


def with_logo(poster: Pixels) -> Pixels:
    """A publisher's mark over the lower left of the sheet: 45% of its width and 25% of its height."""
    logo = np.full((250, 320, 3), 250, np.uint8)
    random = np.random.default_rng(1)
    for _ in range(14):
        cv2.fillPoly(
            logo, [random.integers((10, 10), (310, 150), (3, 2))], random.integers(0, 200, 3).tolist()
        )
    cv2.putText(logo, "Druck & Verlag", (12, 195), cv2.FONT_HERSHEY_SIMPLEX, 1.25, (0, 0, 0), 3)
    cv2.putText(logo, "Gegr. 1874 - Wien VII", (12, 235), cv2.FONT_HERSHEY_SIMPLEX, 0.85, (120, 0, 0), 2)
    sheet = resize(poster, 710, 1000).copy()
    sheet[720:970, 30:350] = logo
    return sheet
