"""One parser for the page and for its JSON twin, and the way back from a query to form fields."""

import base64
import io
import json
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack
from typing import Any, get_origin

import numpy as np
from flask import g, request

from litfass.errors import QueryError
from litfass.images import Picture, encode_jpeg, read_picture
from litfass.search import Example, Query
from litfass.search.query import check_picture_count
from litfass.web.context import site

_REPEATABLE = {name for name, field in Query.model_fields.items() if get_origin(field.annotation) is list}
_SLOW_UPLOAD_BYTES, _MANY_PICTURES = 12_000_000, 6


def read_fields(pairs: Iterable[tuple[str, str]] | None = None) -> dict[str, Any]:
    """The query's fields as they were sent. An empty form control means the default."""
    fields: dict[str, Any] = {}
    sent = ((name, value) for name, values in request.values.lists() for value in values)
    for name, value in sent if pairs is None else pairs:
        if name in _REPEATABLE and value.strip():
            fields.setdefault(name, []).append(value)
        elif name in Query.model_fields and value.strip():
            fields[name] = f"{fields[name]}+{value}" if name == "descriptor" and name in fields else value
    return fields


def to_fields(query: Query) -> list[tuple[str, str]]:
    pairs = []
    for name, value in query.model_dump(exclude_defaults=True).items():
        pairs += [
            (name, str(int(one) if isinstance(one, bool) else one))
            for one in (value if name in _REPEATABLE else [value])
        ]
    return pairs


def page_order(query: Query) -> str:
    """Unless the visitor chose an order, a page and its download list word hits best first, and all else by date."""
    return query.sort or ("" if query.ask or query.q else "date")


def admit_body() -> None:
    """Only a few large bodies, or bodies of unknown size, may be in memory at once."""
    if (request.content_length or 0) > _SLOW_UPLOAD_BYTES or "Transfer-Encoding" in request.headers:
        g.holding = ExitStack()
        g.holding.enter_context(site().admission.large_uploads.turn())


def release_body(_: BaseException | None) -> None:
    g.pop("holding", ExitStack()).close()


def turn(query: Query) -> AbstractContextManager[None]:
    """Queue only once the whole request is here: a slow client must not hold a place meanwhile."""
    size = sum(upload.stream.seek(0, io.SEEK_END) for upload in request.files.getlist("image"))
    admission = site().admission
    pictures = len(request.files.getlist("image")) + len(query.region)
    slow = (
        size > _SLOW_UPLOAD_BYTES or pictures > _MANY_PICTURES or query.objects or "sift" in query.descriptor
    )
    return (admission.slow if slow else admission.search).turn()


def read_examples() -> list[Example]:
    carried, uploads = request.form.getlist("carried"), request.files.getlist("image")
    check_picture_count(len(carried) + len(uploads))
    max_pixels = int(site().settings.max_upload_megapixels * 1e6)
    examples = [_uncarry(token, max_pixels) for token in carried]
    for upload in uploads:
        upload.seek(0)
        content = upload.read()
        if content or upload.filename:  # Browsers send an empty part for a file input that wasn't used.
            examples.append(Example(read_picture(content, max_pixels)))
    return examples


def carry(example: Example) -> str:
    """The server keeps no upload, so the page carries it to the next request, at working size.

    The vectors travel too: those of the recompressed picture would shift the ranking between pages.
    """
    picture = example.picture
    vectors = {key: to_base64(vector.astype("<f4").tobytes()) for key, vector in example.vectors.items()}
    header = json.dumps([picture.width, picture.height, vectors])
    return f"{header}|{to_base64(example.encoded or encode_jpeg(picture.pixels, 88))}"


def _uncarry(token: str, max_pixels: int) -> Example:
    header, _, content = token.rpartition("|")
    try:
        width, height, encoded_vectors = json.loads(header)
        vectors = _read_vectors(encoded_vectors)
        encoded = base64.b64decode(content)
        if not all(isinstance(side, int) and 0 < side < 2**31 for side in (width, height)):
            raise ValueError(width, height)
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise QueryError("the picture that this page carried is damaged: upload it again") from None
    return Example(Picture(read_picture(encoded, max_pixels).pixels, width, height), vectors, encoded)


def _read_vectors(encoded: Mapping[str, str]) -> dict[str, Any]:
    vectors = {key: np.frombuffer(base64.b64decode(text), "<f4") for key, text in encoded.items()}
    if not all((np.abs(vector) < 1e9).all() for vector in vectors.values()):
        raise ValueError("not finite")
    return vectors


def to_base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
