"""Read uploads into memory. Werkzeug's parser would spool them to disk, and takes milliseconds longer."""

import io
from typing import IO, Any

import multipart
from flask import Request
from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.exceptions import BadRequest
from werkzeug.formparser import FormDataParser

_MAX_PARTS = 1000
_CHUNK_BYTES = 2**18


class _Parser(FormDataParser):
    def parse(
        self,
        stream: IO[bytes],
        mimetype: str,
        content_length: int | None,
        options: dict[str, str] | None = None,
    ) -> Any:
        if mimetype != "multipart/form-data":
            return super().parse(stream, mimetype, content_length, options)
        form: MultiDict[str, str] = MultiDict()
        files: MultiDict[str, FileStorage] = MultiDict()
        try:
            parser = multipart.PushMultipartParser(
                (options or {}).get("boundary", ""), max_segment_count=_MAX_PARTS
            )
            for event in parser.parse_blocking(stream.read, _CHUNK_BYTES):
                if isinstance(event, multipart.MultipartSegment):
                    part, chunks = event, []
                elif event is not None:
                    chunks.append(event)
                elif part.filename is None and part.name != "image":
                    form.add(part.name, b"".join(chunks).decode(errors="replace"))
                else:
                    files.add(part.name, FileStorage(io.BytesIO(b"".join(chunks)), part.filename))
        except ValueError as error:
            raise BadRequest(f"the form data is malformed: {error}") from error
        return stream, form, files


class RequestInMemory(Request):
    form_data_parser_class = _Parser
