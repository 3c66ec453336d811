from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from litfass.errors import LitfassError
from litfass.ocr import LetteringReader, network
from litfass.ocr.detector import input_size
from litfass.ocr.recogniser import _as_input


@pytest.fixture(scope="module")
def reader():
    return LetteringReader()


def sheet(size, *lines):
    """Each line is its text, its type size, and its left and top."""
    image = Image.new("RGB", size, "wheat")
    for text, type_size, *place in lines:
        ImageDraw.Draw(image).text(place, text, "navy", ImageFont.load_default(type_size))
    return np.asarray(image)


def test_lines_come_in_reading_order(reader):
    poster = sheet((500, 600), ("Sunday", 30, 60, 400), ("Hall", 40, 340, 90), ("Music", 40, 30, 90))
    assert reader.read(poster).splitlines() == ["Music", "Hall", "Sunday"]


def test_close_set_small_print_on_a_large_scan_is_read(reader):
    imprint = ["Printed by Walter Berger", "Tickets from the theatre", "Children enter for nothing"]
    lines = [(text, 10, 200, 950 + 12 * row) for row, text in enumerate(imprint)]
    poster = sheet((724, 1024), ("CIRCUS", 160, 60, 100), *lines)
    assert reader.read(poster).splitlines() == ["CIRCUS", *imprint]


def test_a_strip_is_read_whichever_way_it_lies(reader):
    strip = sheet((1024, 40), ("Winter Exhibition", 24, 300, 5))
    assert reader.read(strip) == "Winter Exhibition"
    assert reader.read(np.rot90(strip, -1)) == "Winter Exhibition"


@pytest.mark.parametrize("shape", [(1, 1), (1, 1024), (1024, 1), (3, 5), (31, 33), (300, 200)])
def test_a_picture_without_lettering_reads_as_nothing(reader, shape):
    assert reader.read(np.full((*shape, 3), 200, np.uint8)) == ""


def test_threads_share_one_reader(reader):
    texts = [f"Concert {1900 + number}" for number in range(12)]
    pictures = [sheet((260 + 20 * number, 120), (text, 30, 20, 40)) for number, text in enumerate(texts)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(reader.read, pictures)) == texts


def test_narrow_shapes_are_not_blown_up():
    width, height = input_size(160, 960)
    assert width * height < 1.5 * 160 * 960
    assert _as_input(np.zeros((4, 1024, 3), np.uint8)).shape[1] < 7000


@pytest.mark.parametrize("content", [None, b"not a model"])
def test_a_missing_or_damaged_model_is_reported(content, tmp_path, monkeypatch):
    if content:
        (tmp_path / "PP-OCRv6_det_small.onnx").write_bytes(content)
    monkeypatch.setattr(network, "_MODELS", tmp_path)
    with pytest.raises(LitfassError, match="reinstall"):
        LetteringReader()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(LitfassError, match='"ocr" extra'):
        LetteringReader()
