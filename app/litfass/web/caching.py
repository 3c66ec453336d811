"""Answers that a client may keep."""

from flask import Response, request


def conditional_response(content: bytes, media_type: str, caching: str) -> Response:
    """It has an ETag, and is a 304 for a client that has the content already."""
    response = Response(content, mimetype=media_type, headers={"Cache-Control": caching})
    response.add_etag()
    response.make_conditional(request)
    return response
