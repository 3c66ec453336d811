"""The HTML pages. Each works without JavaScript, the map and the visitor's list aside."""

from dataclasses import asdict
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, Response, make_response, redirect, render_template, request
from werkzeug.wrappers import Response as AnyResponse

from litfass.errors import QueryError
from litfass.nearest import VECTOR_DISTANCES
from litfass.search import Query
from litfass.search.atlas import Atlas
from litfass.search.query import MAX_TOP
from litfass.web import forms, refining
from litfass.web.context import link, site

blueprint = Blueprint("pages", __name__)

_SAMPLES = 24
_GROUPS_PER_PAGE = 30


@blueprint.get("/")
def start() -> str:
    collection = site().collection
    return render_template("start.html", samples=collection.sample(_SAMPLES), count=len(collection))


@blueprint.route("/search", methods=["GET", "POST"])
def search() -> AnyResponse:
    collection, query = site().collection, Query.parse(forms.read_fields())
    with forms.turn(query):
        query, examples, found = refining.refine(query, forms.read_examples())
        if request.method == "POST" and not (examples or found or query.objects):
            if (
                not forms.to_fields(query.model_copy(update={"top": Query().top}))
                and "refining" not in request.form
            ):
                raise QueryError("there is nothing to search with: choose a picture, or type some words")
            # Without an upload a search is a URL, which can be shared and returned to.
            return redirect(f"{link('pages.search')}?{urlencode(forms.to_fields(query), safe=':,')}", 303)
        # The page may have had these ticked before the visitor chose a descriptor that has neither.
        distance = collection.status()["descriptors"].get(query.descriptor, {}).get("distance", "cosine")
        if distance not in VECTOR_DISTANCES:
            query = query.model_copy(update={"centre": False, "rerank": False})
        # A script asks for the slower check separately, so that the similar posters needn't wait.
        wanted = query.identify and bool(examples or query.region)
        deferred = wanted and "defer" in request.values
        shown = {
            "identify": wanted and not deferred,
            "facets": True,
            "sort": forms.page_order(query),
        }
        answer = collection.answer(query.model_copy(update=shown), examples)
        subjects = dict(
            zip(map(str, range(len(examples))), (example.picture for example in examples), strict=True)
        )
        items = collection.items(query.item)
        if answer.objects:
            key = "0" if examples else items[0].id
            found = [asdict(one) | {"region": f"{key}:{one.region}"} for one in answer.objects]
            query = query.model_copy(update={"region": []})
        page = render_template(
            "search.html",
            query=query.model_copy(update={"objects": False}),
            examples=examples,
            subjects=subjects | {item.id: item for item in items},
            unlike=collection.items(query.unlike),
            found=found,
            answer=answer,
            checking=deferred and collection.offers()["identify"],
            averageable=distance in VECTOR_DISTANCES,
            descriptors=collection.descriptors(),
        )
    return _private(page) if examples else make_response(page)


@blueprint.post("/matches")
def matches() -> Response:
    collection, query = site().collection, Query.parse(forms.read_fields() | {"top": 1})
    with forms.turn(query):
        examples = forms.read_examples()
        subjects = dict(
            enumerate([*(example.picture for example in examples), *collection.items(query.item)])
        )
        return _private(
            render_template(
                "matches.html", query=query, answer=collection.answer(query, examples), subjects=subjects
            )
        )


def _private(page: str) -> Response:
    """The page holds the visitor's picture, which no proxy may keep."""
    return Response(page, headers={"Cache-Control": "private"})


@blueprint.get("/items/<item_id>")
def item(item_id: str) -> str:
    collection = site().collection
    shown = collection.item(item_id)
    query = Query(item=[shown.id], identify=False)
    with forms.turn(query):
        answer = collection.answer(query)
    return render_template(
        "item.html",
        item=shown,
        copies=collection.copies_of(item_id),
        palette=collection.palette(item_id),
        query=query,
        answer=answer,
    )


@blueprint.get("/duplicates")
def duplicates() -> str:
    page = max(1, request.args.get("page", 1, type=int))
    offset = (page - 1) * _GROUPS_PER_PAGE
    groups = site().collection.duplicates(offset, _GROUPS_PER_PAGE + 1)
    more = len(groups) > _GROUPS_PER_PAGE
    return render_template(
        "duplicates.html", groups=groups[:_GROUPS_PER_PAGE], page=page, offset=offset, more=more
    )


@blueprint.route("/list", methods=["GET", "POST"])
def visitors_list() -> str:
    """The list lives in the browser, which sends its ids to have them shown."""
    return render_template("list.html", items=site().collection.items(request.values.getlist("id")[:MAX_TOP]))


@blueprint.get("/map")
def map_() -> str:
    collection = site().collection
    positions = Atlas.of(collection.store.snapshot()).positions
    items = collection.items(request.args.get("highlight", "").split(",")[:MAX_TOP])
    highlights = {item.id: positions[item.row].tolist() for item in items if item.row < len(positions)}
    return render_template("map.html", highlights=highlights, count=len(collection))


@blueprint.get("/map/<int:zoom>/<int:x>/<int:y>.json")
def map_tile(zoom: int, x: int, y: int) -> dict[str, Any]:
    return site().collection.store.read(lambda snapshot: Atlas.of(snapshot).tile(snapshot, zoom, x, y))
