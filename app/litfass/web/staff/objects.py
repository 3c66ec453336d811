"""Lists of objects: a search, the restricted, or those that lack something. One form changes all their levels."""

import re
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
from litfass.store import queries
from litfass.web.context import view
from litfass.web.forms import FILTER_FIELDS, read_list, sent_fields, to_fields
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

_EXTENSION = re.compile(r"\.[a-zA-Z][a-zA-Z0-9]{2,3}$")
_CONTROLS = ("q", "ask", "year_from", "year_to")


@dataclass
class ObjectRow:
    item: Item
    why: list[str]


@dataclass
class ObjectsPage:
    query: Query
    further_filters: list[tuple[str, str]]  # From the public search. They have no control here.
    ids: list[str]
    level: str
    lacks: str
    rows: list[ObjectRow]
    paging: Paging
    digest: str
    restricted: int
    most_objects: int = MOST_OBJECTS


def _found(query: Query) -> Rows:
    """Each object's first picture that passes, the newest first."""
    snapshot = view().snapshot
    named = _named(f"{query.q} {query.ask}".strip())
    passing = view().passing(query) if named is None else view().passing(query.replace(q="", ask="")) & named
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


def _named(text: str) -> Mask | None:
    """The pictures with this very id, address, shelf mark or file name. As words, "P-7" would find many more."""
    snapshot = view().snapshot
    name = text.strip('"“”„')
    pictures = queries.pictures_with_id(snapshot, name.rstrip("/").rpartition("/")[2])
    if not pictures and name:
        pictures = queries.pictures_called(snapshot, name, as_file=bool(_EXTENSION.search(name)))
    return np.isin(snapshot.layout.pictures, list(pictures)) if pictures else None


def _digest(rows: Rows) -> str:
    snapshot = view().snapshot
    return xxhash.xxh3_64_hexdigest(
        snapshot.layout.pictures[rows].tobytes() + snapshot.levels[rows].tobytes()
    )


@blueprint.get("/objects")
def listed() -> bytes:
    query = _read_query()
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
        restricted=int(np.count_nonzero(view().snapshot.levels[found])),
    )
    return render("staff/objects.html", page)


@blueprint.post("/objects")
def set_levels() -> Response:
    """The search is in the address. The form says which objects it had found when the editor saw it."""
    level = Level.parse(request.form.get("new_level", ""))
    reason = read_reason()
    found = _found(_read_query())
    if request.form.get("digest") != _digest(found):
        notify(
            gettext(
                "The objects or their levels have changed meanwhile, so nothing was changed. Please check them."
            ),
            is_problem=True,
        )
    elif not (reason and 0 < len(found) <= MOST_OBJECTS):
        notify(gettext("Nothing was changed: a reason is needed."), is_problem=True)
    else:
        may_lift = "lift" in request.form
        kept = 0 if may_lift else int(np.count_nonzero(view().snapshot.levels[found] > level))
        done = ngettext(
            "%(num)d object has the new level.", "%(num)d objects have the new level.", len(found) - kept
        )
        if kept:
            done += " " + ngettext(
                "%(num)d is more restricted, and stays so.", "%(num)d are more restricted, and stay so.", kept
            )
        pictures = view().snapshot.layout.pictures[found].tolist()
        set_level_and_notify(pictures, level, reason, done, may_lift=may_lift)
    return go_back("staff.objects.listed")


def _read_query() -> Query:
    """The list pages by itself, further than a search may."""
    return Query.parse(sent_fields() | {"offset": None})
