"""Derived pictures, by id. No request can reach an original file."""

from flask import Blueprint, Response, abort, request, send_file

from litfass.store import PreviewSize
from litfass.web.context import site, view

blueprint = Blueprint("media", __name__)

# Short, and not for shared caches: an item that is removed must stop showing.
_CACHE_CONTROL = "private, max-age=600"


@blueprint.get("/items/<item_id>/<any(thumbnail, preview):size>.jpg")
def picture(item_id: str, size: PreviewSize) -> Response:
    """An item's thumbnail or preview."""
    return picture_response(view().preview(item_id, size), "image/jpeg")


def picture_response(content: bytes, media_type: str) -> Response:
    response = Response(content, mimetype=media_type, headers={"Cache-Control": _CACHE_CONTROL})
    response.add_etag()
    response.make_conditional(request)
    return response


@blueprint.get("/theme.css")
def theme() -> Response:
    """The accent colour. It is a stylesheet, because the content security policy allows no inline style."""
    return Response(
        f":root {{ --brand: #{site().settings.accent.lstrip('#')}; }}\n",
        mimetype="text/css",
        headers={"Cache-Control": "max-age=600"},
    )


@blueprint.get("/logo")
def logo() -> Response:
    """The operator's logo."""
    file = site().settings.logo or abort(404)
    return send_file(file.absolute(), download_name=f"logo{file.suffix}")
