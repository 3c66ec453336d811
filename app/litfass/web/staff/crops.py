"""Correct where a scan is cropped."""

from flask import Blueprint, request
from flask_babel import gettext
from werkzeug.wrappers import Response

from litfass.images.crop import Crop
from litfass.web.context import view
from litfass.web.staff.common import editor, go_to, notify, picture_of

blueprint = Blueprint("crops", __name__)

SIDES = ("left", "top", "right", "bottom")
_SMALLEST_PERCENT = 5


def margins_of(crop: list[float] | None) -> dict[str, float]:
    """How much is cut off on each side, in percent."""
    x, y, width, height = crop or (0, 0, 1, 1)
    shares = x, y, 1 - x - width, 1 - y - height
    return {side: max(0, round(100 * share, 1)) for side, share in zip(SIDES, shares, strict=True)}


@blueprint.post("/items/<item_id>/crop")
def correct(item_id: str) -> Response:
    item = view().item(item_id)
    margins = {
        side: 0.0 if "whole" in request.form else request.form.get(side, -1.0, type=float) for side in SIDES
    }
    left, top, right, bottom = margins.values()
    width = 100 - left - right
    height = 100 - top - bottom
    if not (all(margin >= 0 for margin in margins.values()) and min(width, height) >= _SMALLEST_PERCENT):
        notify(gettext("Nothing was changed: these margins leave too little of the scan."), is_problem=True)
    elif margins == margins_of(item.crop):
        notify(gettext("Nothing was changed."))
    else:
        crop = Crop(*(round(percent / 100, 4) for percent in (left, top, width, height)))
        batch = editor().crop(picture_of(item), crop if any(margins.values()) else None)
        notify(gettext("The crop is saved. Searches follow it shortly."), undo=batch)
    return go_to("staff.item.page", item_id=item_id)
