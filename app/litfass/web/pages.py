"""The HTML pages. Each works without JavaScript, the visitor's list aside."""

from dataclasses import replace
from urllib.parse import urlencode

from flask import Blueprint, Response, make_response, redirect, request
from werkzeug.wrappers import Response as AnyResponse

from litfass.errors import QueryError
from litfass.nearest import VECTOR_DISTANCES
from litfass.search import Answer, Query, Region
from litfass.web.context import view
from litfass.web.examples import read_examples
from litfass.web.forms import page_order, read_list, read_query, to_fields
from litfass.web.lanes import search_slot
from litfass.web.links import link
from litfass.web.page_models import simple
from litfass.web.page_models.item import build_item_page
from litfass.web.page_models.search import build_search_page
from litfass.web.presenting import render
from litfass.web.refining import Detection, SearchState, read_detections, refine

blueprint = Blueprint("pages", __name__)


@blueprint.get("/")
def start() -> bytes:
    """The start page."""
    return render("start.html", simple.build_start_page(view()))


@blueprint.route("/search", methods=["GET", "POST"])
def search() -> AnyResponse:
    """The results page, after applying the button that its form was sent with."""
    query = read_query()
    detections = read_detections(request.form.get("found", "[]"))
    with search_slot(query):
        state = refine(SearchState(query, read_examples(), detections), request.values)
        fits_in_address = not (state.examples or state.detections or state.query.objects)
        if request.method == "POST" and fits_in_address:
            return _redirect_to_address(state.query)
        page = _results_page(state)
    return _private(page) if state.examples else make_response(page)


def _redirect_to_address(query: Query) -> AnyResponse:
    """A search that is an address can be shared and returned to."""
    is_empty = query.replace(top=None) == Query()
    if is_empty and "refining" not in request.form:
        raise QueryError("there is nothing to search with: choose a picture, or type some words")
    return redirect(f"{link('pages.search')}?{urlencode(to_fields(query), safe=':,')}", 303)


def _results_page(state: SearchState) -> bytes:
    query = state.query
    can_average = view().distance(query.descriptor) in VECTOR_DISTANCES
    if not can_average:
        # The page may have had these ticked before the visitor chose a descriptor that has neither.
        query = query.replace(centre=None, rerank=False)
    identify = query.identify and bool(state.examples or query.region)
    asked = query.replace(
        identify=identify, facets=True, sort=page_order(query), fold=query.fold is not False
    )
    answer = view().answer(asked, state.examples)
    state = _with_detections(replace(state, query=query), answer)
    page = build_search_page(view(), state, answer, can_average=can_average)
    return render("search.html", page)


def _with_detections(state: SearchState, answer: Answer) -> SearchState:
    """Hand the objects that were found to the form, so that the next request needn't find them again."""
    query = state.query.replace(objects=False)
    if not answer.objects:
        return replace(state, query=query)
    first = state.subject_keys[0]
    detections = [
        Detection(found.label, found.score, Region.parse(f"{first}:{found.region}"))
        for found in answer.objects
    ]
    return SearchState(query.replace(region=[]), state.examples, detections)


def _private(page: str | bytes) -> Response:
    """The page holds the visitor's picture, which no proxy may keep."""
    return Response(page, headers={"Cache-Control": "private"})


@blueprint.get("/items/<item_id>")
def item(item_id: str) -> bytes:
    """An item's page, with similar items."""
    # An id that is too long for a query is no item's, and must give 404.
    query = Query(identify=False, fold=True).model_copy(update={"item": [item_id]})
    with search_slot(query):
        shown = view().item(item_id)
        query = query.replace(item=shown.id)
        answer = view().answer(query, [])
    return render("item.html", build_item_page(view(), shown, query, answer))


@blueprint.get("/duplicates")
def duplicates() -> bytes:
    """The groups of copies, some at a time."""
    number = max(1, request.args.get("page", 1, type=int))
    return render("duplicates.html", simple.build_duplicates_page(view(), number))


@blueprint.route("/list", methods=["GET", "POST"])
def visitors_list() -> bytes:
    """The visitor's list. It lives in the browser, which sends its ids to have them shown."""
    item_ids = read_list()
    return render("list.html", simple.build_list_page(view(), item_ids))
