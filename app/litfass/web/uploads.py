"""Read a request's form: into memory only, in good time, and within limits."""

import io
import time
from collections.abc import Iterator
from contextlib import nullcontext
from functools import partial
from typing import IO, Any, cast
from urllib.parse import parse_qsl

from flask import Request, g, request
from werkzeug.datastructures import FileStorage, ImmutableMultiDict
from werkzeug.exceptions import BadRequest, ClientDisconnected, RequestEntityTooLarge, RequestTimeout
from werkzeug.formparser import FormDataParser
from werkzeug.sansio.multipart import Data, Epilogue, Event, Field, File, MultipartDecoder, NeedData

from litfass.web.admission import LARGE_UPLOAD_BYTES
from litfass.web.context import site
from litfass.web.watchdog import read_deadline

MAX_FIELDS = 1000
MAX_TEXT_BYTES = 1_000_000  # Of a whole form but its files and tokens: fields, and the headers of parts.
MAX_TOKEN_BYTES = 40_000_000  # Of all tokens together.
TOKEN_FIELD = "carried"  # An earlier upload, which the results page sends again: see `examples`.

_CHUNK_BYTES = 2**16
# Gunicorn copies its whole buffer for each read, so a client that has proved fast is read in larger chunks.
_LARGE_CHUNK_BYTES = 2**18
_FAST_BYTES_PER_SECOND = 10_000_000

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
        self.received = 0
        self._reserved = 0
        self._started = time.monotonic()

    def read_chunk(self) -> bytes:
        """Return the next chunk, which is empty at the end."""
        seconds = time.monotonic() - self._started
        is_fast = self.received > _LARGE_CHUNK_BYTES + _FAST_BYTES_PER_SECOND * seconds
        return self.read(_LARGE_CHUNK_BYTES if is_fast else _CHUNK_BYTES)

    def read(self, size: int) -> bytes:
        """Return up to `size` bytes, and none at the end."""
        if self.received == self._length:
            return b""
        chunk = self._read_in_time(size)
        if not chunk and self._length:
            raise BrokenUpload
        self.received += len(chunk)
        needed = self.received - LARGE_UPLOAD_BYTES - self._reserved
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


def _read_text(body: _Body) -> bytearray:
    content = bytearray()
    while chunk := body.read_chunk():
        content += chunk
        if len(content) > MAX_TEXT_BYTES:
            raise _too_much_text()
    return content


def read_small_body() -> bytearray:
    """Return a body that is no form, under the limits of a form's text."""
    if "body" not in g:  # A route may be run again.
        g.body = _read_text(_Body(request))
    return cast(bytearray, g.body)


def _parse_urlencoded(body: _Body) -> Fields:
    content = _read_text(body)
    try:
        return parse_qsl(content.decode(errors="replace"), keep_blank_values=True, max_num_fields=MAX_FIELDS)
    except ValueError:
        raise _too_many_fields() from None


def _events(body: _Body, boundary: str) -> Iterator[Event]:
    """Yield the events of Werkzeug's decoder, with `NeedData` each time that a chunk is used up."""
    if not boundary:
        raise BrokenUpload("the upload is malformed: its Content-Type names no boundary")
    decoder = MultipartDecoder(boundary.encode("ascii"))
    delimiter = b"--" + decoder.boundary
    while True:
        chunk = body.read_chunk()
        # The decoder runs a slow regular expression over data that a boundary follows, so it gets them apart.
        found = chunk.find(delimiter, 1)
        cut = max(0, found - len(b"\r\n"))
        for piece in (chunk[:cut], chunk[cut:] or None):
            decoder.receive_data(piece)
            # Cut between its two closing dashes, it would add a carriage return to the last part.
            if decoder.buffer.endswith(delimiter + b"-"):
                decoder.receive_data(body.read(1))
            while not isinstance(event := decoder.next_event(), NeedData):
                if isinstance(event, Epilogue):
                    return
                if found > 0 and isinstance(event, Data):
                    _refuse_false_boundary(event.data, delimiter)
                yield event
        yield event


def _refuse_false_boundary(data: bytes, delimiter: bytes) -> None:
    """RFC 2046 forbids such lines, and 100 MB of them would take the decoder seconds."""
    if b"\n" + delimiter in data or b"\r" + delimiter in data:
        raise BrokenUpload("the upload is malformed: a line within a part begins with the boundary")


def _parse_multipart(body: _Body, boundary: str) -> tuple[Fields, Files]:
    """Collect the parts. `MultiPartParser` would too, but it bounds neither their headers nor their sum."""
    parts: list[tuple[Field | File, io.BytesIO]] = []
    file_bytes = 0
    token_bytes = 0
    for event in _events(body, boundary):
        if isinstance(event, Field | File):
            parts.append((event, io.BytesIO()))
        elif isinstance(event, Data):
            header, content = parts[-1]
            content.write(event.data)
            if isinstance(header, File):
                file_bytes += len(event.data)
            elif header.name == TOKEN_FIELD:
                token_bytes += len(event.data)
        if len(parts) > MAX_FIELDS:
            raise _too_many_fields()
        if token_bytes > MAX_TOKEN_BYTES:
            raise _too_many_tokens()
        if isinstance(event, NeedData) and body.received - file_bytes - token_bytes > MAX_TEXT_BYTES:
            raise _too_much_text()

    fields: Fields = []
    files: Files = []
    for header, content in parts:
        if isinstance(header, File):
            # A buffer that starts out as bytes can be read again without a copy.
            stream = io.BytesIO(content.getvalue())
            files.append((header.name, FileStorage(stream, header.filename, header.name)))
        else:
            # A token is ASCII. Read as UTF-8, one stray emoji would make it four times as large.
            encoding = "latin-1" if header.name == TOKEN_FIELD else "utf-8"
            fields.append((header.name, content.getvalue().decode(encoding, "replace")))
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
            except ValueError:
                raise BrokenUpload("the upload is cut off or malformed: please send it again") from None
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
