"""The JSON API. The first line of a documented route's docstring is its summary in the OpenAPI document."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from flask import Blueprint, current_app

from litfass.errors import StoreError
from litfass.search import Answer
from litfass.search.item import Item
from litfass.store.runs import RunResult
from litfass.web import openapi
from litfass.web.context import site, view
from litfass.web.examples import read_examples
from litfass.web.forms import read_query
from litfass.web.lanes import search_slot
from litfass.web.openapi import documented

blueprint = Blueprint("api", __name__)


@dataclass(frozen=True)
class Health:
    """`items` counts the objects that can be found. `degraded`: they can, but the last indexing run went wrong."""

    status: Literal["ok", "degraded"]
    items: int
    last_run: RunResult | None
    unfinished: list[str]  # The stages that indexing has yet to finish.


@blueprint.get("/api/search")
@documented(Answer, takes_query=True)
def search() -> dict[str, Any]:
    """Search without an upload."""
    return _answer()


@blueprint.post("/api/search")
@documented(Answer, takes_query=True, takes_pictures=True)
def search_with_pictures() -> dict[str, Any]:
    """Search. Each parameter may also be a form field."""
    return _answer()


def _answer() -> dict[str, Any]:
    query = read_query()
    with search_slot(query):
        examples = read_examples()
        return view().answer(query, examples).to_json()


@blueprint.get("/api/items/<path:item_id>")
@documented(Item)
def item(item_id: str) -> dict[str, Any]:
    """One item, by its id or its shelf mark."""
    return view().item(item_id).to_json()


@blueprint.get("/healthz")
@documented(Health)
def health() -> dict[str, Any]:
    """Whether the store can be read."""
    if site().warm_up_failed:
        site().warm_up()  # The store may have been repaired since.
    if site().warm_up_failed:
        raise StoreError("the health check fails until searching by picture works")
    view().check_files()
    run = view().last_run()
    return asdict(
        Health(
            status="degraded" if run and run.went_wrong else "ok",
            items=view().count,
            last_run=run.result if run else None,
            unfinished=[one.stage for one in view().unfinished()],
        )
    )


@blueprint.get("/api/openapi.json")
def description() -> dict[str, Any]:
    """The OpenAPI document."""
    return openapi.document(current_app)
