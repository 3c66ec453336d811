"""Litfass's lettering reader beside plain RapidOCR: processor time, and the words that each one reads."""

import csv
import random
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from benchmarks import inputs
from litfass.errors import require
from litfass.images import Pixels, encode_jpeg, fit, read_picture, resize
from litfass.ocr import LetteringReader

Reader = Callable[[Pixels], str]

_FILM_POSTERS = 60
_GENERATED_POSTERS = 30
_LARGE_SCAN, _SMALL_SCAN = (724, 1024), (424, 600)  # The sizes of their previews.
_OVERSAMPLING = 3  # Drawn large and then reduced, as a scan is.
_TYPE_SIZES = (48, 16, 12, 10, 9, 8, 7, 6)  # In pixels of the preview.
_SMALL_PRINT = 8
_DARK, _LIGHT = (0, 100), (165, 255)
_FONTS = ("DejaVuSans", "DejaVuSerif", "DejaVuSans-Bold", "DejaVuSerif-Bold", "DejaVuSansMono")
_VOCABULARY = (
    "Ausstellung Bühne Frühling Größe Künstler Märchen Österreich Straße Theater Konzert Eintritt Plakat "
    "Druckerei Verlag Gemälde Töchter Zürich München Sonntag Vorverkauf Bücher Grüße Händler Fußball "
    "Lotterie Kaffee Zirkus Rathaus Übung Eröffnung Jubiläum Wien Messe Söhne 1908 1927 Gäste Prater "
    "Mädchen Anleihe Kärnten Hofburg Getränke Fahrkarte Löwe Museum Schlüssel Galerie"
)


class Sample(NamedTuple):
    pixels: Pixels
    truth: dict[str, set[str]]  # The words that should be read, under the name of their figure.


def words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))


def plain_rapidocr() -> Reader:
    """RapidOCR's own pipeline on one thread, at 960 pixels, with a narrow picture put on white paper."""
    engine = require("rapidocr", "ocr").RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.use_cls": False,
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        }
    )

    def read(pixels: Pixels) -> str:
        pixels = fit(pixels, 960)
        height, width = pixels.shape[:2]
        shortest = max(height, width) // 2
        padding = [(0, max(0, shortest - height)), (0, max(0, shortest - width)), (0, 0)]
        return "\n".join(engine(np.pad(pixels[..., ::-1], padding, constant_values=255)).txts or ())

    return read


def historic() -> list[Sample]:
    """Many captions translate or describe the poster, so no reader can come near all their words."""
    folder = inputs.data("posters/historic")
    with (folder / "metadata.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["title"]]
    return [Sample(read_picture(folder / row["file"]).pixels, {"title": words(row["title"])}) for row in rows]


def film() -> list[Sample]:
    files = inputs.jpegs(inputs.data("posters/film"))[-_FILM_POSTERS:]
    return [Sample(read_picture(file).pixels, {}) for file in files]


def generated(seed: int, size: tuple[int, int]) -> Sample:
    """A scan with a line in each type size, and small print set close and up and down the margins."""
    chance = random.Random(seed)
    width, height = (side * _OVERSAMPLING for side in size)
    paper, ink = (_DARK, _LIGHT) if seed % 3 == 0 else (_LIGHT, _DARK)
    blotches = np.random.default_rng(seed).integers(*paper, (12, 9, 3), dtype=np.uint8)
    image = Image.fromarray(resize(blotches, width, height))
    unused = _VOCABULARY.split()
    chance.shuffle(unused)

    def write(sheet: Image.Image, type_size: int, top: float, lines: int = 1) -> set[str]:
        count = 1 if type_size >= 40 else 3
        text = "\n".join(" ".join(unused.pop() for _ in range(count)) for _ in range(lines))
        font = _font(chance.choice(_FONTS), type_size * _OVERSAMPLING)
        left = chance.uniform(0.3, 0.7) * (sheet.width - max(map(font.getlength, text.splitlines())))
        ImageDraw.Draw(sheet).text((left, top), text, tuple(chance.randint(*ink) for _ in "RGB"), font)
        return words(text)

    truth = {}
    for place, type_size in enumerate(chance.sample(_TYPE_SIZES, len(_TYPE_SIZES))):
        truth[f"{type_size}_px"] = write(image, type_size, height * (0.03 + 0.11 * place))
    truth["paragraph"] = write(image, _SMALL_PRINT, height * 0.9, lines=3)
    truth["sideways"] = set()
    for turn in (90, -90):
        image = image.rotate(turn, expand=True)
        truth["sideways"] |= write(image, _SMALL_PRINT, width * 0.03)
        image = image.rotate(-turn, expand=True)
    truth["all"] = set().union(*truth.values())
    truth["umlauts"] = {word for word in truth["all"] if not word.isascii()}
    image = image.rotate(chance.uniform(-1.5, 1.5), Image.Resampling.BILINEAR).filter(ImageFilter.BoxBlur(1))
    return Sample(read_picture(encode_jpeg(resize(np.asarray(image), *size))).pixels, truth)


def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    try:
        return ImageFont.truetype(f"{name}.ttf", size)
    except OSError:
        raise inputs.MissingDataError("the DejaVu fonts are not installed") from None


def compare(readers: dict[str, Reader], samples: list[Sample]) -> dict[str, Any]:
    seconds = dict.fromkeys(readers, 0.0)
    found: dict[str, list[set[str]]] = {name: [] for name in readers}
    for sample in samples:
        for name, read in readers.items():  # In turns, so that a busy machine slows both alike.
            start = time.process_time()
            text = read(sample.pixels)
            seconds[name] += time.process_time() - start
            found[name].append(words(text))
    figures: dict[str, Any] = {"pictures": len(samples)}
    figures["times_faster"] = round(seconds["rapidocr"] / seconds["litfass"], 2)
    for name in readers:
        figures[name] = {
            "ms": round(1000 * seconds[name] / len(samples)),
            "words": sum(map(len, found[name])),
            **_shares_read(samples, found[name]),
        }
    return figures


def _shares_read(samples: list[Sample], found: list[set[str]]) -> dict[str, float]:
    shares = {}
    for kind in sorted(samples[0].truth, key=lambda kind: (len(kind), kind)):
        hits = [
            word in own for sample, own in zip(samples, found, strict=True) for word in sample.truth[kind]
        ]
        shares[kind] = round(sum(hits) / len(hits), 3)
    return shares


def run(scratch: Path) -> dict[str, Any]:
    sets = {
        "historic": historic(),
        "generated_large": [generated(seed, _LARGE_SCAN) for seed in range(_GENERATED_POSTERS)],
        "generated_small": [generated(seed, _SMALL_SCAN) for seed in range(_GENERATED_POSTERS)],
        "film": film(),
    }
    readers = {"rapidocr": plain_rapidocr(), "litfass": LetteringReader().read}
    for read in readers.values():
        read(sets["historic"][0].pixels)  # RapidOCR loads its models at the first picture.
    return {name: compare(readers, samples) for name, samples in sets.items()}
