"""The uploads and items that a search is about, and how a page shows their pictures."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from litfass.images import Picture, Pixels, encode_jpeg, fit
from litfass.search import Example, Query
from litfass.search.item import Item
from litfass.web.context import View
from litfass.web.links import link, version_of

SHOWN_SIDE = 560

Subject: TypeAlias = Picture | Item


@dataclass
class Figure:
    """A picture's `src`, with the size of its original."""

    src: str
    width: int
    height: int


def subjects_of(view: View, query: Query, examples: Sequence[Example]) -> dict[str, Subject]:
    """Return the uploads by their numbers, then the items by their ids: the order in which matches count them."""
    subjects: dict[str, Subject] = {str(number): example.picture for number, example in enumerate(examples)}
    for item in view.items(query.item):
        subjects[item.id] = item
    return subjects


def figure_of(subject: Subject) -> Figure:
    """Link to an item's preview, or put an upload into the page, since the server doesn't keep it."""
    if isinstance(subject, Item):
        src = link("media.picture", item_id=subject.id, size="preview") + version_of(subject)
    else:
        src = data_url(fit(subject.pixels, SHOWN_SIDE))
    return Figure(src, subject.width, subject.height)


def data_url(pixels: Pixels) -> str:
    """Write RGB pixels, (height, width, 3), as a JPEG within a URL."""
    return f"data:image/jpeg;base64,{base64.b64encode(encode_jpeg(pixels, 80)).decode()}"
