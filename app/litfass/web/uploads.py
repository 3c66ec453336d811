"""How Werkzeug reads our uploads: into memory only, and quickly."""

import io
from collections.abc import Iterator
from typing import IO, Any, cast

from flask import Request
from werkzeug.formparser import FormDataParser

_CHUNK_BYTES = 2**18


class _CutAtBoundaries:
    """The parser runs a slow regular expression up to each boundary. At a chunk's start, that is free."""

    def __init__(self, stream: IO[bytes], boundary: str) -> None:
        self._pieces = self._cut(stream, b"\r\n--" + boundary.encode())

    @staticmethod
    def _cut(stream: IO[bytes], delimiter: bytes) -> Iterator[bytes]:
        while chunk := stream.read(_CHUNK_BYTES):
            first, *others = chunk.split(delimiter)
            yield from filter(None, (first, *(delimiter + other for other in others)))

    def read(self, _: int) -> bytes:
        return next(self._pieces, b"")


class _Parser(FormDataParser):
    def parse(
        self,
        stream: IO[bytes],
        mimetype: str,
        content_length: int | None,
        options: dict[str, str] | None = None,
    ) -> Any:
        source = stream
        if mimetype == "multipart/form-data" and options and options.get("boundary"):
            source = cast(IO[bytes], _CutAtBoundaries(stream, options["boundary"]))
        return stream, *super().parse(source, mimetype, content_length, options)[1:]


class RequestInMemory(Request):
    form_data_parser_class = _Parser

    def _get_file_stream(self, *_: Any, **__: Any) -> IO[bytes]:
        """The default would spool a large upload to a temporary file."""
        return io.BytesIO()
