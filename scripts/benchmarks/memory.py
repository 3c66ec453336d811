"""Index an A0 sheet scanned at 600 dpi, in each archival format, and watch the peak memory."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import pyvips
import tifffile
from PIL import Image

from benchmarks import inputs
from benchmarks.harness import LITFASS, execute

_A0 = (19866, 28087)


def run(scratch: Path) -> dict[str, Any]:
    art = pyvips.Image.new_from_array(inputs.artwork(1)[0])
    grain = pyvips.Image.gaussnoise(1024, 1024, sigma=4, mean=0).cast("char").copy_memory()
    sheet = art.resize(_A0[0] / art.width, vscale=_A0[1] / art.height, kernel="linear")
    sheet = (sheet + grain.replicate(20, 28).crop(0, 0, sheet.width, sheet.height)).cast("uchar")
    sheet = sheet.copy(interpretation="srgb").copy_memory()

    def tiled(file: Path) -> None:
        Image.fromarray(sheet.numpy()).save(
            file, irreversible=True, quality_layers=[10], tile_size=(1024, 1024)
        )

    def untiled(file: Path) -> None:  # Pillow can't write a tile this large.
        cv2.imwrite(str(file), sheet.numpy(), [cv2.IMWRITE_JPEG2000_COMPRESSION_X1000, 100])

    def lab(file: Path) -> None:  # One strip, as Photoshop writes it. The values don't matter here.
        tifffile.imwrite(file, sheet.numpy(), photometric="cielab", rowsperstrip=sheet.height)

    def planar(file: Path) -> None:
        planes = sheet.numpy().transpose(2, 0, 1)
        tifffile.imwrite(file, planes, photometric="rgb", planarconfig="separate", tile=(256, 256))

    writers: dict[str, Callable[[Path], None]] = {
        "baseline.jpg": lambda file: sheet.jpegsave(file, Q=90),
        "progressive.jpg": lambda file: sheet.jpegsave(file, Q=85, interlace=True),
        "progressive-444.jpg": lambda file: sheet.jpegsave(file, Q=92, interlace=True),
        "plain.tif": lambda file: sheet.tiffsave(file),
        "lzw.tif": lambda file: sheet.tiffsave(file, compression="lzw"),
        "pyramid.tif": lambda file: sheet.tiffsave(file, compression="jpeg", tile=True, pyramid=True),
        "lab.tif": lab,
        "tiled-planar.tif": planar,
        "tiled.jp2": tiled,
        "untiled.jp2": untiled,
    }
    results = {}
    for name, write in writers.items():
        file = scratch / name / name
        file.parent.mkdir()
        write(file)
        done = execute(*LITFASS, "index", file.parent, "--store", scratch / name / "store")
        results[name] = {
            "indexed": done.output.startswith("1 added"),
            "file_mb": file.stat().st_size // 2**20,
            "seconds": done.seconds,
            "peak_mb": done.peak_mb,
        }
        file.unlink()
    return results
