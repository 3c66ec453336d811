"""Read a request's form: into memory only, in good time, and within limits."""

import io
import traceback
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from typing import IO, Any
from urllib.parse import parse_qsl

from flask import Request
from multipart import MultipartError, MultipartSegment, PushMultipartParser  # type: ignore[import-untyped]
from werkzeug.datastructures import FileStorage, ImmutableMultiDict
from werkzeug.exceptions import BadRequest, ClientDisconnected, RequestEntityTooLarge, RequestTimeout
from werkzeug.formparser import FormDataParser

from litfass.web.admission import LARGE_UPLOAD_BYTES
from litfass.web.context import site
from litfass.web.watchdog import read_deadline

MAX_FIELDS = 1000
MAX_TEXT_BYTES = 1_000_000  # Of all fields together, files and tokens aside.
MAX_TOKEN_BYTES = 40_000_000  # Of all tokens together.
TOKEN_FIELD = "carried"  # An earlier upload, which the results page sends again: see `examples`.

_CHUNK_BYTES = 2**16

Fields = list[tuple[str, str]]
Files = list[tuple[str, FileStorage]]


class FormTooLarge(RequestEntityTooLarge):
    """A form has too many fields, or too much text in them."""


class BrokenUpload(BadRequest):
    """A body is cut off, or isn't the form that it claims to be."""

    description = "the upload was cut off before its end: please send it again"


_too_many_fields = partial(FormTooLarge, f"a form can have at most {MAX_FIELDS:,} fields and files")
_too_much_text = partial(
    FormTooLarge, f"a form's fields can hold at most {MAX_TEXT_BYTES / 1e6:g} MB of text"
)


_too_many_tokens = partial(
    FormTooLarge,
    f"a page can carry at most {MAX_TOKEN_BYTES / 1e6:g} MB of earlier uploads: search with fewer",
)


class _Body:
    """A body that must keep arriving. It draws on the memory budget for what has come, not for what was announced."""

    def __init__(self, request: Request) -> None:
        self._stream = request.stream
        self._length = request.content_length
        self._connection = request.environ.get("gunicorn.socket")
        self._timeout = site().settings.upload_timeout
        self._budget = site().admission.upload_memory
        self._received = 0
        self._reserved = 0

    def read(self, size: int) -> bytes:
        """Return up to `size` bytes, and none at the end."""
        if self._received == self._length:
            return b""
        chunk = self._read_in_time(size)
        if not chunk and self._length:
            raise BrokenUpload
        self._received += len(chunk)
        needed = self._received - LARGE_UPLOAD_BYTES - self._reserved
        if needed > 0:
            self._budget.reserve(needed)
            self._reserved += needed
        return chunk

    def _read_in_time(self, size: int) -> bytes:
        try:
            with read_deadline(self._connection, self._timeout) if self._connection else nullcontext():
                return self._stream.read(size)
        except TimeoutError:
            raise RequestTimeout("the upload stalled or was too slow: please send it again") from None
        except ClientDisconnected:
            raise BrokenUpload from None

    def close(self) -> None:
        """Give its share of the budget back."""
        self._budget.release(self._reserved)
        self._reserved = 0


def _parse_urlencoded(body: _Body) -> Fields:
    content = bytearray()
    while chunk := body.read(_CHUNK_BYTES):
        content += chunk
        if len(content) > MAX_TEXT_BYTES:
            raise _too_much_text()
    try:
        return parse_qsl(content.decode(errors="replace"), keep_blank_values=True, max_num_fields=MAX_FIELDS)
    except ValueError:
        raise _too_many_fields() from None


def _parts(body: _Body, boundary: str) -> Iterator[tuple[MultipartSegment, bytes]]:
    """Yield each part's header and content.

    Werkzeug's parser would do, but it can't bound a part's headers: 100 MB of them take it ten seconds.
    """
    # Latin-1 reads any bytes, so that no file's name can fail its upload.
    parser = PushMultipartParser(boundary, header_charset="latin-1")
    for event in parser.parse_blocking(body.read, _CHUNK_BYTES):
        if isinstance(event, MultipartSegment):
            header = event
            content = io.BytesIO()
        elif event is None:
            yield header, content.getvalue()
        else:
            content.write(event)


def _parse_multipart(body: _Body, boundary: str) -> tuple[Fields, Files]:
    fields: Fields = []
    files: Files = []
    text_bytes = 0
    token_bytes = 0
    for header, content in _parts(body, boundary):
        if len(fields) + len(files) == MAX_FIELDS:
            raise _too_many_fields()
        if header.filename is not None:
            filename = header.filename.encode("latin-1").decode(errors="replace")
            files.append((header.name, FileStorage(io.BytesIO(content), filename, header.name)))
        elif header.name == TOKEN_FIELD:
            token_bytes += len(content)
            if token_bytes > MAX_TOKEN_BYTES:
                raise _too_many_tokens()
            # A token is ASCII. Read as UTF-8, one stray emoji would make it four times as large.
            fields.append((header.name, content.decode("latin-1")))
        else:
            text_bytes += len(content)
            if text_bytes > MAX_TEXT_BYTES:
                raise _too_much_text()
            fields.append((header.name, content.decode(errors="replace")))
    return fields, files


class _FormParser(FormDataParser):
    """Fills `request.form` and `request.files`. Unlike Werkzeug's own, it reports a form that it can't read."""

    def __init__(self, body: _Body) -> None:
        super().__init__()
        self._body = body

    def parse(
        self,
        stream: IO[bytes],
        mimetype: str,
        content_length: int | None,
        options: dict[str, str] | None = None,
    ) -> Any:
        fields: Fields = []
        files: Files = []
        if mimetype == "application/x-www-form-urlencoded":
            fields = _parse_urlencoded(self._body)
        elif mimetype == "multipart/form-data":
            try:
                fields, files = _parse_multipart(self._body, (options or {}).get("boundary", ""))
            except MultipartError as error:
                # The parser keeps its error, and that cycle would keep the parts in memory.
                traceback.clear_frames(error.__traceback__)
                raise BrokenUpload(f"the upload is cut off or malformed ({error.args[0]})") from None
        return stream, ImmutableMultiDict(fields), ImmutableMultiDict(files)


class BoundedRequest(Request):
    """A request whose form is read by this module."""

    _body: _Body | None = None

    def make_form_data_parser(self) -> FormDataParser:
        self._body = self._body or _Body(self)
        return _FormParser(self._body)

    def close(self) -> None:
        super().close()
        if self._body:
            self._body.close()
