"""A request's pictures: its uploads, and earlier uploads that the results page sends again.

The server keeps no upload, so the page holds each as a token: the picture at working size, and its vectors.
"""

import base64
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import Annotated

import numpy as np
from flask import request
from pydantic import Field, TypeAdapter
from werkzeug.datastructures import FileStorage

from litfass.errors import ImageError, ImageTooLargeError, QueryError
from litfass.images import UPLOAD_DECODE_BYTES, Picture, encode_jpeg, estimate_seconds, read_picture
from litfass.images.picture import WORKING_SIDE
from litfass.search import Example
from litfass.search.query import check_picture_count
from litfass.web.context import site
from litfass.web.uploads import TOKEN_FIELD

# For all of a request's pictures. It has room for 100 JPEGs of 12 megapixels.
_DECODE_SECONDS = 5
_HEADER_SECONDS = 1.5
_LONGEST_NAME = 100
_TOKEN_QUALITY = 88
_LONGEST_HEADER = 2_000_000
_LARGEST_COMPONENT = 1e9

_Side = Annotated[int, Field(gt=0, lt=2**31, strict=True)]
_Vectors = Annotated[dict[str, str], Field(max_length=64)]
_TOKEN_HEADER = TypeAdapter(tuple[_Side, _Side, _Vectors])


def uploads() -> list[FileStorage]:
    """Return the request's files, without the empty part that browsers send for an unused file input."""
    return [upload for upload in request.files.getlist("image") if upload.filename or content_of(upload)]


def tokens() -> list[str]:
    """Return the request's tokens."""
    return request.form.getlist(TOKEN_FIELD)


def read_examples(*, only_carried: bool = False) -> list[Example]:
    """Decode the request's pictures, tokens first. Raises `ImageError` or `QueryError`."""
    check_picture_count(len(tokens()) + len(uploads()))
    if only_carried:
        return [from_token(token) for token in tokens()]
    max_pixels = site().settings.max_upload_pixels
    if len(tokens()) + len(uploads()) > 1:
        _check_decoding_time(max_pixels)
    examples = [from_token(token) for token in tokens()]
    for number, upload in enumerate(uploads(), 1):
        with _naming(upload, number):
            examples.append(
                Example(read_picture(content_of(upload), max_pixels, max_bytes=UPLOAD_DECODE_BYTES))
            )
    return examples


def _check_decoding_time(max_pixels: int) -> None:
    """Refuse pictures that together take too long, before any of them is decoded."""
    started = time.thread_time()
    for seconds in accumulate(_estimates(max_pixels)):
        # Headers can be slow to read too.
        if seconds > _DECODE_SECONDS or time.thread_time() - started > _HEADER_SECONDS:
            raise ImageTooLargeError(
                "together, these pictures take too long to decode: send fewer, or smaller copies"
            ).because("too_slow_together")


def _estimates(max_pixels: int) -> Iterator[float]:
    for token in tokens():
        with _blaming_the_page():
            jpeg = base64.b64decode(token.rpartition("|")[2])
            seconds = estimate_seconds(jpeg, WORKING_SIDE**2, UPLOAD_DECODE_BYTES)
        yield seconds
    for number, upload in enumerate(uploads(), 1):
        with _naming(upload, number):
            seconds = estimate_seconds(content_of(upload), max_pixels, UPLOAD_DECODE_BYTES)
        yield seconds


@contextmanager
def _naming(upload: FileStorage, number: int) -> Iterator[None]:
    """Say which of several pictures an error is about."""
    try:
        yield
    except ImageError as error:
        name = (upload.filename or "")[:_LONGEST_NAME]
        which = f"upload {number} ({name})" if name else f"upload {number}"
        is_alone = len(tokens()) + len(uploads()) == 1
        raise error.in_file(name, str(error) if is_alone else f"{which}: {error}") from error


@contextmanager
def _blaming_the_page() -> Iterator[None]:
    try:
        yield
    except (ValueError, ImageError):
        raise QueryError("the picture that this page carried is damaged: upload it again").because(
            "damaged_page"
        ) from None


def content_of(upload: FileStorage) -> bytes:
    upload.stream.seek(0)
    return upload.stream.read()


def to_token(example: Example) -> str:
    """Write an example as text: `[width, height, vectors]|JPEG`, with the vectors and the JPEG in Base64.

    The vectors are kept because those of the recompressed picture would shift the ranking between pages.
    """
    picture = example.picture
    vectors = {key: _to_base64(vector.astype("<f4").tobytes()) for key, vector in example.vectors.items()}
    header = json.dumps([picture.width, picture.height, vectors])
    jpeg = example.encoded or encode_jpeg(picture.pixels, _TOKEN_QUALITY)
    return f"{header}|{_to_base64(jpeg)}"


def from_token(token: str) -> Example:
    """Read what `to_token` wrote. Raises `QueryError` for anything else."""
    with _blaming_the_page():
        return _parse_token(token)


def _parse_token(token: str) -> Example:
    header, _, content = token.rpartition("|")
    if len(header) > _LONGEST_HEADER:
        raise ValueError("the header is too long")
    width, height, encoded_vectors = _TOKEN_HEADER.validate_json(header)
    vectors = {key: np.frombuffer(base64.b64decode(text), "<f4") for key, text in encoded_vectors.items()}
    if not all((np.abs(vector) < _LARGEST_COMPONENT).all() for vector in vectors.values()):
        raise ValueError("a vector isn't finite")
    jpeg = base64.b64decode(content)
    pixels = read_picture(jpeg, WORKING_SIDE**2, max_bytes=UPLOAD_DECODE_BYTES).pixels
    return Example(Picture(pixels, width, height), dict(vectors), jpeg)


def _to_base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
