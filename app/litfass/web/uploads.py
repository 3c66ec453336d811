"""How Werkzeug reads our uploads: into memory only, and quickly."""

import io
import secrets
from collections.abc import Iterator
from typing import IO, Any, cast

from flask import Request
from werkzeug.formparser import FormDataParser

_CHUNK_BYTES = 2**18
_BOUNDARY = secrets.token_hex(16)


class _WithOwnBoundary:
    """The same body with this process's boundary, each one at the start of a chunk.

    Otherwise the parser compiles regular expressions for every request's boundary, and runs them over
    the data before it. That takes longer than decoding a small poster.
    """

    def __init__(self, stream: IO[bytes], boundary: str) -> None:
        self._chunks = filter(None, self._rewrite(stream, f"\n--{boundary}".encode()))

    @staticmethod
    def _rewrite(stream: IO[bytes], theirs: bytes) -> Iterator[bytes]:
        rest, ours = b"\n", f"\n--{_BOUNDARY}".encode()
        while chunk := stream.read(_CHUNK_BYTES):
            first, *others = (rest + chunk).split(theirs)
            *whole, last = [first, *(ours + other for other in others)]
            yield from whole
            # The end waits for the next chunk, since it may be the start of a boundary.
            held = len(theirs) + len(ours)
            yield last[:-held]
            rest = last[-held:]
        yield rest

    def read(self, _: int) -> bytes:
        return next(self._chunks, b"")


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
            source = cast(IO[bytes], _WithOwnBoundary(stream, options["boundary"]))
            options = {"boundary": _BOUNDARY}
        return stream, *super().parse(source, mimetype, content_length, options)[1:]


class RequestInMemory(Request):
    form_data_parser_class = _Parser

    def _get_file_stream(self, *_: Any, **__: Any) -> IO[bytes]:
        """The default would spool a large upload to a temporary file."""
        return io.BytesIO()
