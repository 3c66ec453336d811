"""The helpers that templates call."""

import re
from collections import defaultdict
from collections.abc import Mapping
from urllib.parse import urlencode

import cv2
import numpy as np
from flask import Flask, request

from litfass.errors import StoreError
from litfass.images import Picture, Pixels, encode_jpeg, fit, read_picture
from litfass.search import Match
from litfass.search.answer import Outline
from litfass.search.example import region_corners
from litfass.store import Item
from litfass.store.cards import LETTERING
from litfass.web import forms
from litfass.web.context import link, root, site
from litfass.web.settings import Settings

_SHOWN_SIDE = 560


def register(app: Flask, settings: Settings) -> None:
    app.jinja_env.globals.update(
        settings=settings, link=link, root=root, carry=forms.carry, to_fields=forms.to_fields, overlay=overlay,
        offers=offers, in_language=in_language, lettering=LETTERING,
    )  # fmt: skip
    app.jinja_env.filters.update(points=points, source=source, region_points=region_points)
    app.jinja_env.tests["web_address"] = lambda text: bool(re.fullmatch(r"https?://[^\s;]+", text))


def offers() -> Mapping[str, bool]:
    try:
        return site().collection.offers()
    except StoreError:  # The page that says so needs its menu too.
        return defaultdict(bool)


def in_language(language: str) -> str:
    """This page in another language. One that holds an upload has no address, so that leads to the start."""
    if request.method != "GET":
        return f"{root()}?lang={language}"
    return "?" + urlencode(
        [*(pair for pair in request.args.items(multi=True) if pair[0] != "lang"), ("lang", language)]
    )


def region_points(region: str) -> str:
    return points(region_corners(region.rpartition(":")[2]).tolist())


def points(outline: Outline) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in outline)


def source(subject: Picture | Item) -> str:
    """An image's `src`. An upload is sent back inside the page, since the server doesn't keep it."""
    if isinstance(subject, Item):
        return link("media.picture", item_id=subject.id, size="preview")
    return _data_url(fit(subject.pixels, _SHOWN_SIDE))


def _data_url(pixels: Pixels) -> str:
    return f"data:image/jpeg;base64,{forms.to_base64(encode_jpeg(pixels, 80))}"


def overlay(subject: Picture | Item, match: Match) -> str:
    """The query, warped to lie exactly on the item."""
    if isinstance(subject, Item):
        pixels = read_picture(site().collection.preview(subject.id)).pixels
    else:
        pixels = subject.pixels
    to_query = max(pixels.shape) / max(subject.width, subject.height)
    to_item = max(match.width, match.height) / _SHOWN_SIDE
    transform = np.diag([to_query, to_query, 1]) @ match.homography @ np.diag([to_item, to_item, 1])
    size = (max(1, round(match.width / to_item)), max(1, round(match.height / to_item)))
    return _data_url(
        cv2.warpPerspective(pixels, transform, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    )
