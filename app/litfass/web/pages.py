"""The HTML pages. Each works without JavaScript."""

from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, Response, make_response, redirect, render_template, request
from werkzeug.wrappers import Response as AnyResponse

from litfass.search import Example, Query
from litfass.search.export import groups_csv
from litfass.search.query import MAX_TOP
from litfass.web import forms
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
    fields = forms.read_fields()
    with forms.turn():
        examples = forms.read_examples()
        query = _apply_button(Query.parse(fields), examples)
        if request.method == "POST" and not examples:
            # Without an upload a search is a URL, which can be shared and returned to.
            return redirect(f"{link('pages.search')}?{urlencode(forms.to_fields(query))}", 303)
        # A script asks for the slower check separately, so that the similar posters needn't wait.
        deferred = query.identify and ("defer" in request.values or not examples)
        collection = site().collection
        answer = collection.answer(
            query.model_copy(update={"identify": query.identify and not deferred}), examples
        )
        items = [collection.item(item_id) for item_id in query.item]
        page = render_template(
            "search.html",
            query=query,
            examples=examples,
            items=items,
            subjects=[*(example.picture for example in examples), *items],
            answer=answer,
            checking=deferred and bool(examples) and collection.can_identify(),
            descriptors=collection.descriptors(),
        )
    return _private(page) if examples else make_response(page)


def _apply_button(query: Query, examples: list[Example]) -> Query:
    """The form holds the query as it was. The button that sent it says what to change."""
    changes: dict[str, Any] = {}
    if "more" in request.values:
        changes["top"] = min(MAX_TOP, 2 * query.top)
    return Query.parse(query.model_dump() | changes)


@blueprint.post("/matches")
def matches() -> Response:
    with forms.turn():
        examples = forms.read_examples()
        answer = site().collection.answer(Query.parse(forms.read_fields() | {"top": 1, "item": []}), examples)
        return _private(
            render_template("matches.html", answer=answer, subjects=[example.picture for example in examples])
        )


def _private(page: str) -> Response:
    """The page holds the visitor's picture, which no proxy may keep."""
    return Response(page, headers={"Cache-Control": "private"})


@blueprint.get("/items/<item_id>")
def item(item_id: str) -> str:
    collection = site().collection
    query = Query(item=[item_id[:100]], identify=False)
    with forms.turn():
        answer = collection.answer(query)
    return render_template(
        "item.html",
        item=collection.item(item_id),
        copies=collection.copies_of(item_id),
        query=query,
        answer=answer,
    )


@blueprint.get("/duplicates")
def duplicates() -> str:
    page = max(1, request.args.get("page", 1, type=int))
    offset = (page - 1) * _GROUPS_PER_PAGE
    groups = site().collection.duplicates(offset, _GROUPS_PER_PAGE + 1)
    return render_template(
        "duplicates.html",
        groups=groups[:_GROUPS_PER_PAGE],
        page=page,
        offset=offset,
        more=len(groups) > _GROUPS_PER_PAGE,
    )


@blueprint.get("/duplicates.csv")
def duplicates_csv() -> Response:
    with site().admission.slow.turn():
        return download(groups_csv(site().collection.duplicates()), "duplicates.csv")


def download(content: str, name: str) -> Response:
    return Response(
        content, mimetype="text/csv", headers={"Content-Disposition": f"attachment; filename={name}"}
    )
