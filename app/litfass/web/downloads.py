"""Lists to take away: results, the visitor's own list and the duplicates."""

from collections.abc import Sequence

from flask import Blueprint, Response, jsonify, request

from litfass.search import Query
from litfass.search.export import groups_csv, iiif_manifest, results_csv
from litfass.search.query import MAX_TOP
from litfass.store import Item
from litfass.web import forms
from litfass.web.context import site

blueprint = Blueprint("downloads", __name__)


@blueprint.route("/search.<any(csv, json):kind>", methods=["GET", "POST"])
def results(kind: str) -> Response:
    fields = (
        forms.read_fields()
        | {"identify": False}
        | ({"top": request.args["export"]} if "export" in request.args else {})
    )
    query = Query.parse(fields)
    query = query.model_copy(update={"sort": forms.page_order(query)})
    with forms.turn(query):
        return _download(site().collection.answer(query, forms.read_examples()).results, "results", kind)


@blueprint.route("/list.<any(csv, json):kind>", methods=["GET", "POST"])
def visitors_list(kind: str) -> Response:
    return _download(site().collection.items(request.values.getlist("id")[:MAX_TOP]), "list", kind)


@blueprint.get("/duplicates.csv")
def duplicates() -> Response:
    with site().admission.slow.turn():
        return _attached(
            Response(groups_csv(site().collection.duplicates()), mimetype="text/csv"), "duplicates.csv"
        )


def _download(items: Sequence[Item], name: str, kind: str) -> Response:
    if kind == "csv":
        return _attached(Response(results_csv(items), mimetype="text/csv"), f"{name}.csv")
    settings = site().settings
    home = settings.public_url.rstrip("/") + "/" if settings.public_url else request.url_root
    manifest = iiif_manifest(
        items, f"{settings.name}: {name}", home, home + request.full_path[1:].rstrip("?")
    )
    return _attached(jsonify(manifest), f"{name}-iiif.json")


def _attached(response: Response, name: str) -> Response:
    response.headers["Content-Disposition"] = f"attachment; filename={name}"
    return response
