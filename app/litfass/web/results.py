"""The results page."""

from dataclasses import replace

from flask import Blueprint, Response, g, redirect, request
from werkzeug.wrappers import Response as AnyResponse

from litfass.errors import ImageError, QueryError, SharedShelfMarkError
from litfass.nearest import VECTOR_DISTANCES
from litfass.search import Query, Region
from litfass.search.query import MAX_EXAMPLES
from litfass.web.context import view
from litfass.web.examples import read_examples, tokens
from litfass.web.failures import is_from_script, sentence_for
from litfass.web.forms import is_refining, page_order, sent_fields
from litfass.web.lanes import search_slot
from litfass.web.links import link
from litfass.web.page_models.search import build_search_page
from litfass.web.portal import shelf_marks
from litfass.web.presenting import render
from litfass.web.refining import refine
from litfass.web.search_state import (
    DETECT,
    Detection,
    SearchState,
    new_key,
    read_detections,
    too_many_note,
    upload_keys,
    without_missing,
)

blueprint = Blueprint("results", __name__)
blueprint.register_error_handler(SharedShelfMarkError, shelf_marks.offer_choice)


@blueprint.route("/search", methods=["GET", "POST"])
def page() -> AnyResponse:
    """The search in the address, after applying the button that its form was sent with."""
    state = _read_state()
    if upload_keys() and not tokens():
        return _awaiting_uploads(state)

    will_detect = state.detects and state.detections is None
    with search_slot(state.query.replace(objects=state.query.objects or will_detect)):
        state = without_missing(view(), refine(_with_uploads(state), request.form))
        if request.method == "POST" and not (state.uploads or state.notes):
            if state.query.replace(top=None) == Query() and not is_refining():
                raise QueryError(
                    "there is nothing to search with: choose a picture, or type some words"
                ).because("empty_query")
            if not is_from_script():  # An address can be shared, and returned to.
                return redirect(link("results.page") + state.parameters(), 303)
        html = _render(_with_detections(state))
    # The page holds the visitor's picture, which no proxy may keep.
    return Response(html, headers={"Cache-Control": "private"} if state.uploads else {})


def _read_state() -> SearchState:
    """All but the uploads, which are only decoded once the search has its slot."""
    fields = sent_fields()
    too_long = {
        name: fields[name][:MAX_EXAMPLES]
        for name in ("item", "unlike")
        if len(fields.get(name, ())) > MAX_EXAMPLES
    }
    return SearchState(
        Query.parse(fields | too_long),
        detects=DETECT in request.values,
        detections=read_detections(request.form.get("found")),
        notes=(too_many_note(),) if too_long else (),
    )


def _awaiting_uploads(state: SearchState) -> Response:
    """The address names pictures that only the visitor's tab can have. A script there takes over."""
    regions = [region for region in state.query.region if region.subject in state.query.item]
    rest = SearchState(state.query.replace(region=regions, objects=False))
    has_rest = rest.query.replace(top=None) != Query()
    return Response(
        render("search/awaiting.html", link("results.page") + rest.parameters() if has_rest else None)
    )


def _with_uploads(state: SearchState) -> SearchState:
    try:
        examples = read_examples()
    except ImageError as error:
        if is_from_script() or not is_refining():
            raise
        # A picture that can't be added doesn't cost the search that it was meant for.
        examples = read_examples(only_carried=True)
        state = state.with_note(sentence_for(error))

    carried = len(tokens())
    keys = [*upload_keys()[:carried], *(new_key() for _ in examples)]
    uploads = dict(zip(keys, examples, strict=False))
    if not is_refining() or len(examples) == carried:
        return replace(state, uploads=uploads)
    return replace(state, uploads=dict(list(uploads.items())[:carried])).with_pictures(state.query, uploads)


def _with_detections(state: SearchState) -> SearchState:
    """Offer the first picture's objects. They only count once picked, unless the address asks for them all."""
    query = state.query
    if not state.subject_keys or not (query.objects or (state.detects and state.detections is None)):
        return state if state.detects else replace(state, detections=None)
    first = state.subject_keys[0]
    detections = [
        Detection(found.label, found.score, Region.parse(f"{first}:{found.region}"))
        for found in view().find_objects(state.examples[0] if state.uploads else view().item(first))
    ]
    regions = [detection.region for detection in detections] if query.objects else query.region
    return replace(
        state, query=query.replace(objects=False, region=regions), detects=True, detections=detections
    )


def _render(state: SearchState) -> bytes:
    query = state.query
    can_average = view().distance(query.descriptor) in VECTOR_DISTANCES
    if not can_average:
        # The page may have had these set before the visitor chose a descriptor that has neither.
        query = query.replace(centre=None, rerank=False)
    g.search = state = replace(state, query=query)

    identify = query.identify and bool(state.uploads or query.region)
    asked = query.replace(
        identify=identify, facets=True, sort=page_order(query), fold=query.fold is not False
    )
    answer = view().answer(asked, state.examples)
    return render("search.html", build_search_page(view(), state, answer, can_average=can_average))
