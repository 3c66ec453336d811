"""Lists to take away: results, the visitor's own list and the duplicates."""

from collections.abc import Sequence

from flask import Blueprint, Response, jsonify, request

from litfass.search.copies import reviewed_rows
from litfass.search.export import groups_csv, iiif_manifest, results_csv
from litfass.search.item import Item
from litfass.web.context import site, view
from litfass.web.examples import read_examples
from litfass.web.forms import page_order, read_list, read_query
from litfass.web.lanes import search_slot
from litfass.web.links import here
from litfass.web.network import home_address

blueprint = Blueprint("downloads", __name__)


@blueprint.route("/search.<any(csv, json):kind>", methods=["GET", "POST"])
def results(kind: str) -> Response:
    """A query's results. `export` takes the place of the `top` that the page's form sends along."""
    query = read_query()
    query = query.replace(top=request.args.get("export", query.top), sort=page_order(query))
    with search_slot(query):
        examples = read_examples()
        # Only an upload's match bears on the results.
        query = query.replace(identify=query.identify and bool(examples))
        return _download(view().answer(query, examples).results, "results", kind)


@blueprint.route("/list.<any(csv, json):kind>", methods=["GET", "POST"])
def visitors_list(kind: str) -> Response:
    """The items of the visitor's list."""
    item_ids = read_list()
    return _download(view().items(item_ids), "list", kind)


@blueprint.get("/duplicates.csv")
def duplicates() -> Response:
    """All groups of copies."""
    with site().admission.slow.slot():
        table = groups_csv(
            view().duplicates(0, None), reviewed_rows(view()) if view().audience == "staff" else None
        )
    return csv_attachment(table, "duplicates.csv")


def csv_attachment(table: str, name: str) -> Response:
    return _as_attachment(Response(table, mimetype="text/csv"), name)


def _download(items: Sequence[Item], name: str, kind: str) -> Response:
    if kind == "csv":
        return csv_attachment(results_csv(items), f"{name}.csv")
    settings = site().settings
    home = home_address(settings)
    address = home + here()
    manifest = iiif_manifest(items, f"{settings.name}: {name}", home, address)
    return _as_attachment(jsonify(manifest), f"{name}-iiif.json")


def _as_attachment(response: Response, name: str) -> Response:
    response.headers["Content-Disposition"] = f"attachment; filename={name}"
    return response
