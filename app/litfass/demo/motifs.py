"""The artwork of the demo posters. Each motif fills a square canvas from a palette and a seed."""

import math
from collections.abc import Callable, Sequence
from itertools import product
from random import Random
from typing import TypeAlias

from PIL import ImageColor
from PIL.ImageDraw import ImageDraw

SIDE = 1200
Palette: TypeAlias = Sequence[str]  # Paper, three inks from light to deep, and the darkest ink.
Motif: TypeAlias = Callable[[ImageDraw, Palette, Random], None]


def _mix(first: str, second: str, share: float) -> str:
    channels = zip(ImageColor.getrgb(first), ImageColor.getrgb(second), strict=True)
    return "#" + "".join(f"{round(a + (b - a) * share):02x}" for a, b in channels)


def _sky(draw: ImageDraw, palette: Palette, random: Random, horizon: int) -> None:
    """Draw bands of colour, a sun and birds."""
    bands = random.randint(5, 9)
    for band in range(bands):
        draw.rectangle(
            (0, band * horizon / bands, SIDE, SIDE), _mix(palette[2], palette[1], band / (bands - 1))
        )
    draw.circle(
        (random.randint(220, 980), random.randint(200, horizon - 250)), random.randint(90, 190), palette[0]
    )
    for _ in range(random.randint(4, 9)):
        x = random.randint(80, 1120)
        y = random.randint(60, horizon // 2)
        span = random.randint(16, 34)
        draw.line(
            (x - span, y - random.randint(4, 20), x, y, x + span, y - random.randint(4, 20)), palette[4], 6
        )


def mountains(draw: ImageDraw, palette: Palette, random: Random) -> None:
    _sky(draw, palette, random, 750)
    for layer in range(4):
        colour = _mix(palette[3], palette[4], layer / 3) if layer else _mix(palette[3], palette[0], 0.3)
        for _ in range(3):
            x = random.randint(0, SIDE)
            top = 380 + 150 * layer + random.randint(0, 170)
            reach = (SIDE - top) * random.uniform(0.8, 1.3)
            draw.polygon((x - reach, SIDE, x, top, x + reach, SIDE), colour)
            if layer < 2:
                depth = random.randint(90, 150)
                half = reach * depth / (SIDE - top)
                fringe = [
                    (x + half * step / 2, top + depth - step % 2 * random.randint(25, 55))
                    for step in range(-2, 3)
                ]
                draw.polygon([(x, top), *fringe], palette[0])
    for _ in range(14):
        x = random.randint(0, SIDE)
        y = random.randint(1030, 1130)
        size = random.randint(22, 40)
        for tier in range(3):
            foot = y + tier * size
            draw.polygon(
                (x, foot - 1.7 * size, x - size, foot, x + size, foot), _mix(palette[3], palette[1], 0.3)
            )


def _boat(draw: ImageDraw, palette: Palette, x: int, level: int, size: int, jib_colour: str) -> None:
    boom = level - 60
    deck = level - 48
    keel = level + 20
    mainsail = [(x, level - size - 50), (x, boom), (x + size * 0.55, boom)]
    jib = [(x - 14, level - size * 0.9), (x - 14, boom), (x - size * 0.4, boom)]
    hull = [(x - size * 0.45, deck), (x + size * 0.6, deck), (x + size * 0.4, keel), (x - size * 0.3, keel)]
    draw.polygon(mainsail, palette[0])
    draw.polygon(jib, jib_colour)
    draw.polygon(hull, palette[4])


def regatta(draw: ImageDraw, palette: Palette, random: Random) -> None:
    _sky(draw, palette, random, 720)
    for row in range(6):
        level = 720 + row * 85
        phase = random.uniform(0, 7)
        length = random.uniform(25, 50)
        if row in (1, 2, 4):
            x = random.randint(150, 1050)
            size = random.randint(150, 210) + row * 70
            _boat(draw, palette, x, level, size, jib_colour=palette[row % 2 + 3])
        crest = [(x, level + (6 + 3 * row) * math.sin(phase + x / length)) for x in range(0, SIDE + 1, 8)]
        draw.polygon(
            [*crest, (SIDE, SIDE), (0, SIDE)], _mix(_mix(palette[3], palette[0], 0.25), palette[4], row / 6)
        )


def skyline(draw: ImageDraw, palette: Palette, random: Random) -> None:
    _sky(draw, palette, random, 900)
    for layer, colour in enumerate((palette[3], palette[4])):
        x = -random.randint(0, 60)
        while x < SIDE:
            columns = random.randint(2, 5)
            top = random.randint(330, 680) + layer * 280
            width = columns * 40 + 22
            draw.rectangle((x, top, x + width, SIDE), colour)
            if random.random() < 0.5:
                draw.polygon((x, top, x + width / 2, top - random.randint(50, 190), x + width, top), colour)
            for left, y in product(range(x + 22, x + width - 20, 40), range(top + 30, SIDE, 56)):
                if random.random() < 0.2 + 0.25 * layer:
                    draw.rectangle((left, y, left + 18, y + 30), palette[1])
            x += width + random.randint(0, 40)


def tiles(draw: ImageDraw, palette: Palette, random: Random) -> None:
    size = SIDE // random.choice((4, 5, 6))
    for x, y in product(range(0, SIDE, size), repeat=2):
        ground, ink = random.sample(list(palette), 2)
        corners = [(x, y), (x + size, y), (x + size, y + size), (x, y + size)]
        draw.polygon(corners, ground)
        corner = random.randrange(4)
        shape = random.randrange(4)
        if shape == 0:
            draw.circle((x + size / 2, y + size / 2), size * random.choice((0.25, 0.42)), ink)
        elif shape == 1:
            draw.polygon(corners[:corner] + corners[corner + 1 :], ink)
        else:
            left, top = corners[corner]
            draw.pieslice(
                (left - size, top - size, left + size, top + size), 90 * corner, 90 * corner + 90, ink
            )


def rings(draw: ImageDraw, palette: Palette, random: Random) -> None:
    draw.rectangle((0, 0, SIDE, SIDE), palette[4])
    centre = (random.randint(350, 850), random.randint(350, 850))
    radius = 900
    while radius > 60:
        width = random.randint(30, 75)
        start = random.randrange(360)
        box = (centre[0] - radius, centre[1] - radius, centre[0] + radius, centre[1] + radius)
        for _ in range(3):
            sweep = random.randint(35, 105)
            draw.arc(box, start, start + sweep, random.choice(palette[:4]), width)
            start += sweep + random.randint(6, 25)
        radius -= width + 14


def flowers(draw: ImageDraw, palette: Palette, random: Random) -> None:
    draw.rectangle((0, 0, SIDE, SIDE), palette[random.choice((3, 4))])
    for y in sorted(random.randint(130, 1050) for _ in range(random.randint(9, 13))):
        x = random.randint(90, 1110)
        size = random.randint(70, 150)
        petals = random.randint(5, 11)
        draw.line((x, y, x, SIDE), _mix(palette[0], palette[3], 0.5), 9)
        outer, inner = random.sample(list(palette[:3]), 2)
        phase = random.random()
        for reach, colour in ((1, outer), (0.5, inner)):
            for petal in range(petals):
                angle = math.tau * (petal + phase) / petals
                at = (x + 0.7 * reach * size * math.cos(angle), y + 0.7 * reach * size * math.sin(angle))
                draw.circle(at, 2.3 * reach * size / petals, colour)
            draw.circle((x, y), 0.62 * reach * size, colour)
        draw.circle((x, y), size * 0.17, palette[4])


def beams(draw: ImageDraw, palette: Palette, random: Random) -> None:
    draw.rectangle((0, 0, SIDE, SIDE), _mix(palette[0], palette[1], 0.35))
    draw.circle((random.randint(350, 850), random.randint(350, 850)), random.randint(240, 380), palette[2])
    slant = random.uniform(0.3, 1.2) * random.choice((-1, 1))
    for _ in range(random.randint(12, 18)):
        x = random.randint(150, 1050)
        y = random.randint(150, 1050)
        angle = slant + random.choice((0, 0, math.pi / 2))
        reach = random.randint(90, 480)
        dx = reach * math.cos(angle)
        dy = reach * math.sin(angle)
        draw.line((x - dx, y - dy, x + dx, y + dy), random.choice(palette), random.choice((10, 22, 48, 90)))


def balloons(draw: ImageDraw, palette: Palette, random: Random) -> None:
    _sky(draw, palette, random, SIDE)
    for size in sorted(random.randint(50, 230) for _ in range(5)):
        x = random.randint(size, SIDE - size)
        y = random.randint(size + 30, SIDE - 2 * size)
        inks = (palette[0], random.choice(palette[3:]))
        draw.polygon(
            (x - 0.72 * size, y + 0.69 * size, x + 0.72 * size, y + 0.69 * size, x, y + 1.42 * size), inks[1]
        )
        draw.rectangle((x - 0.13 * size, y + 1.42 * size, x + 0.13 * size, y + 1.62 * size), palette[4])
        for stripe, share in enumerate((1, 0.78, 0.5, 0.18), 1):
            draw.ellipse((x - share * size, y - size, x + share * size, y + size), inks[stripe % 2])
