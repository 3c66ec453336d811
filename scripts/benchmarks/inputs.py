"""The pictures that the benchmarks work on."""

import os
from pathlib import Path

import numpy as np

from litfass.demo import draw_poster
from litfass.images import Pixels, encode_jpeg, read_picture, resize
from litfass.machine import in_parallel

DATA = Path(os.environ.get("LITFASS_DATA") or Path(__file__).resolve().parents[3] / "shared" / "data")
SMALL_POSTER, CAMERA_PHOTO, SCAN = (500, 750), (3024, 4032), (5000, 7000)


class MissingDataError(Exception):
    pass


def data(name: str) -> Path:
    if not (DATA / name).exists():
        raise MissingDataError(f"the reference data has no {name}: set LITFASS_DATA")
    return DATA / name


def jpegs(folder: Path) -> list[Path]:
    return sorted(folder.rglob("*.jpg"))


def artwork(count: int) -> list[Pixels]:
    """Real posters where the reference data is present, else generated ones."""
    files = jpegs(DATA / "posters" / "film")[:count]
    if len(files) == count:
        return [read_picture(file).pixels for file in files]
    return [np.asarray(draw_poster(number).image) for number in range(count)]


def as_jpeg(pixels: Pixels, size: tuple[int, int]) -> bytes:
    """Enlarged pictures get grain: without it they would decode far faster than real ones."""
    enlarged = resize(pixels, *size)
    if size != SMALL_POSTER:
        grain = np.random.default_rng(0).standard_normal((size[1], size[0], 1), np.float32) * 4
        enlarged = (enlarged + grain.astype(np.int16)).clip(0, 255).astype(np.uint8)
    return encode_jpeg(enlarged, 90)


def write_jpegs(folder: Path, count: int, size: tuple[int, int]) -> Path:
    folder.mkdir(parents=True)
    for number, content in enumerate(in_parallel(lambda pixels: as_jpeg(pixels, size), artwork(count))):
        (folder / f"{number:06}.jpg").write_bytes(content)
    return folder
