"""Derived pictures, by id. No request can reach an original file."""

from flask import Blueprint, Response, abort, request

from litfass.store import PreviewSize
from litfass.web.caching import conditional_response
from litfass.web.context import site, view
from litfass.web.portal.files import keepers_files

blueprint = Blueprint("media", __name__)

# Short, and not for shared caches: an item that is removed must stop showing.
_CACHE_CONTROL = "private, max-age=600"


@blueprint.get("/items/<item_id>/<any(thumbnail, preview):size>.jpg")
def picture(item_id: str, size: PreviewSize) -> Response:
    """An item's thumbnail or preview."""
    return picture_response(view().preview(item_id, size), "image/jpeg")


def picture_response(content: bytes, media_type: str) -> Response:
    # An address without a version would go on showing a file that has been replaced.
    caching = _CACHE_CONTROL if "v" in request.args else "private, no-cache"
    return conditional_response(content, media_type, caching)


@blueprint.get("/theme.css")
def theme() -> Response:
    """The keeper's colours. It is a stylesheet, because the content security policy allows no inline style."""
    colours = f"--brand: {site().settings.accent};"
    if own := keepers_files().logo:
        colours += f" --logo-ground: {own.ground};"
    return Response(f":root {{ {colours} }}\n", mimetype="text/css", headers={"Cache-Control": "max-age=600"})


@blueprint.get("/logo")
def logo() -> Response:
    """The keeper's logo, or with `size=icon`, the tab's icon that is made from it."""
    own = keepers_files().logo or abort(404)
    file = own.icon if request.args.get("size") == "icon" else own.picture
    return conditional_response(file.content, file.mimetype, "max-age=600")
