"""The JSON API."""

from typing import Any

from flask import Blueprint

from litfass.search import Query
from litfass.web import forms, openapi
from litfass.web.context import site

blueprint = Blueprint("api", __name__)


@blueprint.route("/api/search", methods=["GET", "POST"])
def search() -> dict[str, Any]:
    query = Query.parse(forms.read_fields())
    with forms.turn(query):
        return site().collection.answer(query, forms.read_examples()).to_json()


@blueprint.get("/api/items/<item_id>")
def item(item_id: str) -> dict[str, Any]:
    return site().collection.item(item_id).to_json()


@blueprint.get("/api/openapi.json")
def description() -> dict[str, Any]:
    return openapi.description()


@blueprint.get("/healthz")
def health() -> dict[str, Any]:
    return {"status": "ok", "items": len(site().collection)}
