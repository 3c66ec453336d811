"""Make other printings of a poster, and the scenes in which a donation is photographed."""

from typing import Literal, TypeAlias

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from litfass.images import Pixels, encode_jpeg, fit, grey, read_picture, resize

Change: TypeAlias = Literal["replaced", "erased", "added", "overprinted"]
Box: TypeAlias = tuple[int, int, int, int]  # Left, top, width and height, in pixels.

CHANGES: tuple[Change, ...] = ("replaced", "erased", "added", "overprinted")
_WORDS = ["Wien", "12. Mai", "PREMIERE", "1924", "Entrée libre", "NUR HEUTE", "Saal 3", "Odeon", "20 Uhr"]


def reprinted(poster: Pixels, change: Change, random: Generator) -> tuple[Pixels, Box] | None:
    """The poster with one changed line, and that line's place. None if it has no lettering to change."""
    sheet = poster.copy()
    box = _lettering(poster) if change in ("replaced", "erased") else _anywhere(poster, random)
    if box is None:
        return None
    left, top, width, height = box
    line = sheet[top : top + height, left : left + width]
    if change in ("replaced", "erased"):
        hole = np.zeros(sheet.shape[:2], np.uint8)
        hole[top : top + height, left : left + width] = 1
        filled = cv2.GaussianBlur(cv2.inpaint(sheet, hole, 3, cv2.INPAINT_TELEA), (0, 0), 2)
        line[:] = filled[top : top + height, left : left + width]
    if change == "overprinted":
        line[:] = (235, 225, 200)
    if change != "erased":
        ink = 25 if line.mean() > 128 else 235
        cover = _written(width, height, random)[..., None] / 255
        line[:] = line * (1 - cover) + ink * cover
    return sheet, box


def _anywhere(poster: Pixels, random: Generator) -> Box:
    """A line that is 3–5% of the poster's height, and a quarter to a half of its width."""
    height, width = poster.shape[:2]
    left, top = random.uniform(0.2, 0.35) * width, random.uniform(0.08, 0.87) * height
    return (
        int(left),
        int(top),
        int(random.uniform(0.25, 0.45) * width),
        int(random.uniform(0.03, 0.05) * height),
    )


def _lettering(poster: Pixels) -> Box | None:
    """Find the clearest row of upright strokes that is 2.5–7% of the poster's height."""
    side = max(poster.shape)
    strokes = np.abs(cv2.Sobel(grey(poster), cv2.CV_32F, 1, 0)) > 180
    joined = cv2.morphologyEx(strokes.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((1, side // 35), np.uint8))
    rows = cv2.morphologyEx(joined, cv2.MORPH_OPEN, np.ones((side // 120, side // 25), np.uint8))
    found = [
        (strokes[top : top + height, left : left + width].mean(), (left - 2, top - 2, width + 4, height + 4))
        for left, top, width, height, area in cv2.connectedComponentsWithStats(rows)[2][1:].tolist()
        if 0.025 < (height + 4) / side < 0.07 and width > 0.15 * side and area > 0.65 * width * height
        if min(left, top, poster.shape[1] - left - width, poster.shape[0] - top - height) > 0.02 * side
    ]
    return max(found)[1] if found else None


def _written(width: int, height: int, random: Generator) -> Pixels:
    """A line of random words that fills this size, as a mask from 0 to 255."""
    font = ImageFont.load_default(60)
    text = ""
    while font.getlength(text) < 45 * width / height:
        text += f"{random.choice(_WORDS)} "
    line = Image.new("L", (int(font.getlength(text)), 60))
    ImageDraw.Draw(line).text((4, 52), text, 255, font, "ls", stroke_width=2)
    return resize(np.asarray(line), width, height)


def titled(poster: Pixels, random: Generator) -> Pixels:
    """The poster with a random title in heavy letters, on a band that is an eighth of its height."""
    sheet = poster.copy()
    height, width = sheet.shape[:2]
    band = sheet[height // 16 : 3 * height // 16, width // 10 : -width // 10]
    cover = _written(band.shape[1], band.shape[0], random)[..., None] / 255
    band[:] = (30, 30, 90) + cover * (215, 205, 130)
    return sheet


def rescanned(poster: Pixels, random: Generator) -> Pixels:
    """Another scan: at another size, faded, with a colour cast, as a poor JPEG."""
    sized = fit(poster, min(1024, int(max(poster.shape) * random.uniform(0.6, 1.5))), enlarge=True)
    faded = 255 * (sized / 255) ** random.uniform(0.8, 1.25) * random.uniform(0.7, 0.9, 3) + 25
    return read_picture(encode_jpeg(faded.astype(np.uint8), int(random.integers(40, 90)))).pixels


def worn(poster: Pixels, random: Generator) -> Pixels:
    """A sheet that was folded in four and doesn't lie flat, with a shadow across it."""
    height, width = poster.shape[:2]
    y, x = np.indices((height, width), np.float32)
    bend = 0.006 * height * np.sin(x / width * 5 + random.uniform(0, 6))
    sheet = cv2.remap(poster, x, (y + bend).astype(np.float32), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    cv2.line(sheet, (width // 2, 0), (width // 2, height), (225, 220, 210), 1)
    cv2.line(sheet, (0, height // 2), (width, height // 2), (225, 220, 210), 1)
    shadow = 0.8 + 0.2 * np.tanh((x + y - random.uniform(0.3, 1) * height) / (0.01 * height))
    shaded: Pixels = (sheet * shadow[..., None]).astype(np.uint8)
    return shaded


def framed(poster: Pixels, frame: Pixels) -> Pixels:
    """One of a series: the sheet is `frame`, with the poster over 70% of its width and height."""
    sheet = resize(frame, 700, 1000).copy()
    sheet[150:850, 105:595] = resize(poster, 490, 700)
    return sheet


def on_table(poster: Pixels, table: Pixels, random: Generator, size: float = 1) -> Pixels:
    """A hand-held photo of the poster, lying about in the middle of a patterned table.

    At a `size` of 1, its long side is 55–85% of the photo's height.
    """
    scene = resize(table, 1400, 1400).copy()
    sheet = fit(poster, int(size * random.uniform(450, 700)), enlarge=True)
    height, width = sheet.shape[:2]
    left, top = ((1400 - np.array([width, height])) / 2 + random.uniform(-70, 70, 2)).astype(int)
    scene[top : top + height, left : left + width] = sheet
    frame = np.array([(0, 0), (1024, 0), (1024, 768), (0, 768)], np.float32)
    angle = random.uniform(-0.4, 0.4)
    turn = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
    seen = (frame - (512, 384)) @ turn * 1.1 + 700 + random.uniform(-60, 60, (4, 2))
    camera = cv2.getPerspectiveTransform(seen.astype(np.float32), frame)
    photo = cv2.GaussianBlur(cv2.warpPerspective(scene, camera, (1024, 768)), (0, 0), 0.8)
    return read_picture(encode_jpeg((photo * random.uniform(0.7, 1)).astype(np.uint8), 75)).pixels
