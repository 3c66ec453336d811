"""Lay a poster on a scanner's bed, with the charts, rulers and labels of a studio. The tests use it too."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from litfass.images import Pixels, encode_jpeg, fit, grey, resize
from litfass.images.crop import Crop

KINDS = ("chart", "chart and ruler", "ruler", "chart in a strip", "bed only")
BEDS = {
    "black": (0, 22),
    "dark grey": (28, 70),
    "mid grey": (90, 180),
    "off-white": (215, 243),
    "white": (246, 255),
    "felt": (30, 130),
}
_SHEET_SIDE = 900
_CHECKER = (
    "735244 c29682 627a9d 576c43 8580b1 67bdaa d67e2c 505ba6 c15a63 5e3c6c 9dbc40 e0a32e "
    "383d96 469449 af363c e7c71f bb5695 0885a1 f3f3f2 c8c8c8 a0a0a0 7a7a79 555555 343434"
)
_Q13 = "2b2a80 00a0dc 009650 fae61e dc2832 d7288c f5f5f0 3c322d 1e1e1e"


class Setting(NamedTuple):
    kind: str
    bed: str


def setting_of(seed: int) -> Setting:
    random = np.random.default_rng([seed, 1])
    return Setting(str(random.choice(KINDS)), str(random.choice(list(BEDS))))


def _colours(codes: str) -> Pixels:
    return np.array([list(bytes.fromhex(code)) for code in codes.split()], np.uint8)


def _patches(random: Generator) -> Pixels:
    """A chart's colours, one pixel a patch."""
    make = random.choice(["checker", "upright checker", "q13", "wedge", "row", "rows"])
    if "checker" in make:
        checker = _colours(_CHECKER).reshape(4, 6, 3)
        return np.rot90(checker) if make == "upright checker" else checker
    if make == "q13":
        return np.stack([_colours(_Q13) // 3 + 165, _colours(_Q13)])
    if make == "wedge":
        steps = int(random.integers(8, 21))
        levels = np.geomspace(245, 28, steps) if random.random() < 0.5 else np.linspace(250, 8, steps)
        return np.repeat(levels.astype(np.uint8)[None, :, None], 3, axis=2)
    shape = (1, random.integers(6, 25), 3) if make == "row" else (2, random.integers(6, 13), 3)
    return cv2.cvtColor(random.integers((0, 150, 130), (180, 256, 256), shape, np.uint8), cv2.COLOR_HSV2RGB)


def _chart(random: Generator, length: int, bed: Pixels) -> Pixels:
    patches = _patches(random)
    rows, columns = patches.shape[:2]
    across = max(12, min(int(length * random.uniform(0.3, 0.9) / columns), 190 // rows, 90))
    down = across if rows > 2 else int(np.clip(across * random.uniform(0.7, 1.8), 18, 80))
    gap = int(across * random.choice([0, 0, 0.08, 0.2]))
    rim, caption = int(random.integers(2, 14)), int(random.choice([0, 0, 22]))
    card = [bed, (20, 20, 20), (240, 240, 236), (120, 120, 120)][random.choice(4, p=[0.4, 0.4, 0.1, 0.1])]
    chart = np.full((rows * down + 2 * rim + caption, columns * across + 2 * rim, 3), card, np.uint8)
    for row, column in np.ndindex(rows, columns):
        x, y = rim + column * across, rim + caption + row * down
        chart[y : y + down - gap, x : x + across - gap] = patches[row, column]
    if caption:
        cv2.putText(chart, "Colour Control Patches", (rim, 17), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (170,) * 3)
    return chart


def _ruler(random: Generator, length: int) -> Pixels:
    """Drawn at three times its size, so that fine ticks blur as they do in a scan."""
    body = [(245, 245, 240), (235, 200, 50), (22, 22, 22), (170, 173, 178)][random.integers(4)]
    ink = (235, 235, 235) if body[0] < 50 else (15, 15, 15)
    width, height = 3 * int(length * random.uniform(0.35, 1)), 3 * int(random.integers(16, 50))
    ruler = np.full((height, width, 3), body, np.uint8)
    pitch, stroke = random.uniform(5, 45), int(random.integers(2, 7))
    is_numbered, is_graded = random.random(2) < (0.6, 0.85)
    for tick, x in enumerate(np.arange(6, width, pitch).astype(int).tolist()):
        reach = 0.55 if tick % 10 == 0 else 0.42 if tick % 5 == 0 else 0.28
        ruler[: int(height * (reach if is_graded else 0.45)), x : x + min(stroke, int(pitch / 3))] = ink
        if is_numbered and tick % 10 == 0:
            cv2.putText(
                ruler, str(tick // 10), (x, height - 5), cv2.FONT_HERSHEY_SIMPLEX, height / 90, ink, 3
            )
    return resize(ruler, width // 3, height // 3)


def _label(random: Generator) -> Pixels:
    label = np.full((random.integers(28, 60), random.integers(110, 190), 3), (244, 240, 228), np.uint8)
    mark = f"P-{random.integers(100000)}"
    cv2.putText(label, mark, (6, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (20, 20, 20), 2)
    return label


def _lay(scan: Pixels, thing: Pixels, x: float, y: float, turn: float, shadow: float) -> Pixels:
    """Lay a thing with its top left at (x, y), turned about its centre. Returns its corners."""
    height, width = thing.shape[:2]
    transform = cv2.getRotationMatrix2D((width / 2, height / 2), turn, 1)
    transform = transform + np.array([(0, 0, x), (0, 0, y)])
    corners: Pixels = np.array([(0, 0, 1), (width, 0, 1), (width, height, 1), (0, height, 1)]) @ transform.T
    if shadow:
        light = np.full(scan.shape, 255, np.uint8)
        cv2.fillConvexPoly(light, (corners + 4).astype(np.int32), (255 * (1 - shadow),) * 3)
        cv2.multiply(scan, cv2.blur(light, (11, 11)), scan, 1 / 255)
    cv2.warpAffine(thing, transform, scan.shape[1::-1], scan, borderMode=cv2.BORDER_TRANSPARENT)
    return corners


def _worn(sheet: Pixels, random: Generator, bed: Pixels) -> Pixels:
    """Perhaps with a corner torn off."""
    sheet = sheet.copy()
    if random.random() < 0.2:
        across, down = random.integers(20, 110, 2).tolist()
        cv2.fillPoly(
            sheet, [np.array([(0, 0), (across, 0), (across // 3, down // 2), (0, down)])], bed.tolist()
        )
    return sheet


def _photographed(scan: Pixels, random: Generator) -> Pixels:
    """Add uneven light, grain and compression, except to a quarter of the scans."""
    scan = fit(scan, int(random.choice([1024, 1024, 900, 768])))
    height, width = scan.shape[:2]
    if random.random() < 0.75:
        y, x = np.mgrid[-1:1:32j, -1:1:32j].astype(np.float32)
        vignette, slope_x, slope_y = random.uniform((0, -0.06, -0.06), (0.12, 0.06, 0.06)).tolist()
        light = 1 - (vignette * (x * x + y * y) + slope_x * x + slope_y * y) * float(random.random() < 0.6)
        grain = random.standard_normal((height, width, 1), np.float32) * float(random.uniform(0.5, 6))
        lit = scan * cv2.resize(light, (width, height))[..., None] + grain
        scan = lit.clip(0, 255).astype(np.uint8)
    if random.random() < 0.1:
        scan = cv2.cvtColor(grey(scan), cv2.COLOR_GRAY2RGB)
    return recompressed(scan, int(random.integers(60, 96))) if random.random() < 0.6 else scan


def recompressed(pixels: Pixels, quality: int) -> Pixels:
    decoded = cv2.imdecode(np.frombuffer(encode_jpeg(pixels, quality), np.uint8), cv2.IMREAD_COLOR_RGB)
    return np.asarray(decoded)


def scan_of(poster: Pixels, seed: int) -> tuple[Pixels, Crop]:
    """A scan of the poster, and the box around the sheet in it."""
    kind, bed_name = setting_of(seed)
    random = np.random.default_rng(seed)
    darkest, lightest = BEDS[bed_name]
    bed = random.integers(darkest, lightest + 1, 3)
    if bed_name != "felt":
        bed = (bed[0] + random.integers(-2, 3, 3)).clip(0, 255)
    sheet = _worn(fit(poster, _SHEET_SIDE, enlarge=True), random, bed)
    size = np.array(sheet.shape[1::-1])

    # Sides are numbered left, top, right, bottom. Things on one side lie one outside the other.
    is_strip = kind == "chart in a strip"
    margins = (random.uniform(0.02, random.choice([0.08, 0.15, 0.25]), 4) * np.tile(size, 2)).astype(int)
    if is_strip or random.random() < 0.15:
        margins[random.choice(4, 4 if is_strip else random.integers(1, 3), replace=False)] = 0
    has_label = not is_strip and random.random() < 0.25
    taken = np.zeros(4, int)
    placed = []
    for name in [name for name in ("chart", "ruler") if name in kind] + ["label"] * has_label:
        side = int(random.integers(4))
        length = int(size[1 - side % 2])
        if name == "label":
            thing = _label(random)
        else:
            thing = _chart(random, length, bed) if name == "chart" else _ruler(random, length)
        thing = thing[:: random.choice([1, -1]), :length]
        gap = 0 if random.random() < 0.15 else int(random.integers(5, 40))
        placed.append((thing, side, taken[side] + gap, random.uniform(0, length - thing.shape[1])))
        taken[side] += gap + len(thing)
        margins[side] = max(margins[side], taken[side] + random.integers(3, 30))

    width, height = (size + margins[:2] + margins[2:]).tolist()
    scan = np.full((height, width, 3), bed, np.uint8)
    if bed_name == "felt":
        nap = random.integers(0, 12, (height // 3, width // 3), np.uint8)
        scan += cv2.resize(nap, (width, height))[..., None]
    turn = random.uniform(-2, 2) if not is_strip and random.random() < 0.6 else 0
    shadow = random.uniform(0.15, 0.5) if random.random() < 0.4 else 0
    corners = _lay(scan, sheet, margins[0], margins[1], turn, shadow)
    if not is_strip and random.random() < 0.15:
        for corner in corners.astype(int).tolist():
            cv2.circle(scan, corner, 14, (190, 190, 195), -1, cv2.LINE_AA)  # A magnet.
    for thing, side, gap, along in placed:
        axis = side % 2
        place = margins[:2].astype(float)
        place[axis] += -gap - len(thing) if side < 2 else size[axis] + gap
        place[1 - axis] += along
        upright = np.ascontiguousarray(thing if axis else np.rot90(thing))
        _lay(scan, upright, place[0], place[1], random.uniform(-1.5, 1.5) if turn else 0, 0)

    left, top = (corners.min(axis=0) / (width, height)).clip(0, 1).tolist()
    right, bottom = (corners.max(axis=0) / (width, height)).clip(0, 1).tolist()
    return _photographed(scan, random), Crop(left, top, right - left, bottom - top)
