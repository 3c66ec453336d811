"""Lists of objects: a search, the restricted, or those that lack something. One form changes all their levels."""

from dataclasses import dataclass
from typing import cast, get_args

import numpy as np
import xxhash
from flask import Blueprint, request
from flask_babel import gettext, ngettext
from werkzeug.wrappers import Response

from litfass.arrays import Mask, Rows
from litfass.catalogue.levels import Level
from litfass.errors import QueryError
from litfass.search import Item, Query
from litfass.search.reasons import reasons_for
from litfass.staff.gaps import Gap, lacking
from litfass.web.context import view
from litfass.web.forms import FILTER_FIELDS, read_list, read_query, to_fields
from litfass.web.presenting import render
from litfass.web.staff.common import (
    Paging,
    go_back,
    notify,
    read_reason,
    reasons_in_words,
    set_level_and_notify,
)

blueprint = Blueprint("objects", __name__)

MOST_OBJECTS = 50_000

_CONTROLS = ("q", "ask", "year_from", "year_to")


@dataclass
class ObjectRow:
    item: Item
    why: list[str]


@dataclass
class ObjectsPage:
    query: Query
    further_filters: list[
        tuple[str, str]
    ]  # Those that came from the public search, and have no control here.
    ids: list[str]
    level: str
    lacks: str
    rows: list[ObjectRow]
    paging: Paging
    digest: str
    most_objects: int = MOST_OBJECTS


def _found(query: Query) -> Rows:
    """Each object's first picture that passes, the newest first."""
    snapshot = view().snapshot
    passing = view().passing(query) | _named(query)
    if ids := read_list():
        passing = passing & np.isin(np.arange(snapshot.rows), [item.row for item in view().items(ids)])
    if (level := request.args.get("level", "")) == "restricted":
        passing = passing & (snapshot.levels > Level.PUBLIC)
    elif level:
        passing = passing & (snapshot.levels == Level.parse(level))
    if gap := request.args.get("lacks", ""):
        if gap not in get_args(Gap):
            raise QueryError(f"lacks: choose from {', '.join(get_args(Gap))}")
        passing = passing & lacking(snapshot, cast(Gap, gap))
    return np.flatnonzero(view().objects.firsts(passing))[::-1]


def _named(query: Query) -> Mask:
    """An id is no word of a record, but it is what a takedown request quotes."""
    snapshot = view().snapshot
    named = np.zeros(snapshot.rows, bool)
    row = snapshot.row_of(query.q.rstrip("/").rpartition("/")[2]) if query.q else None
    if row is not None:
        named[row] = True
    return named


def _digest(rows: Rows) -> str:
    return xxhash.xxh3_64_hexdigest(view().snapshot.layout.pictures[rows].tobytes())


@blueprint.get("/objects")
def listed() -> bytes:
    query = read_query(offset=None)
    found = _found(query)
    paging = Paging.of(len(found))
    shown = found[paging.shown].tolist()
    reasons = map(reasons_in_words, reasons_for(view().snapshot, shown))
    page = ObjectsPage(
        query=query,
        further_filters=[
            (name, value) for name, value in to_fields(query) if name in set(FILTER_FIELDS) - set(_CONTROLS)
        ],
        ids=read_list(),
        level=request.args.get("level", ""),
        lacks=request.args.get("lacks", ""),
        rows=list(map(ObjectRow, view().items_at(shown), reasons)),
        paging=paging,
        digest=_digest(found),
    )
    return render("staff/objects.html", page)


@blueprint.post("/objects")
def set_levels() -> Response:
    """The search is in the address. The form says which objects it had found when the editor saw it."""
    level = Level.parse(request.form.get("new_level", ""))
    reason = read_reason()
    found = _found(read_query(offset=None))
    if request.form.get("digest") != _digest(found):
        notify(
            gettext("The search now finds other objects, so nothing was changed. Please check them."),
            is_problem=True,
        )
    elif not (reason and 0 < len(found) <= MOST_OBJECTS):
        notify(gettext("Nothing was changed: a reason is needed."), is_problem=True)
    else:
        done = ngettext(
            "%(num)d object has the new level.", "%(num)d objects have the new level.", len(found)
        )
        set_level_and_notify(view().snapshot.layout.pictures[found].tolist(), level, reason, done)
    return go_back("staff.objects.listed")
