"""Lists to take away: results, the visitor's own list and the duplicates."""

from collections.abc import Sequence
from urllib.parse import urlencode

from flask import Blueprint, Response, request

from litfass.search.copies import reviewed_rows
from litfass.search.export import groups_csv, results_csv
from litfass.search.item import Item
from litfass.search.manifests import Manifests
from litfass.search.packed_ids import pack_ids, unpack_ids
from litfass.search.query import MAX_TOP
from litfass.web.context import site, view
from litfass.web.examples import read_examples
from litfass.web.forms import page_order, read_list, read_query
from litfass.web.iiif import json_ld
from litfass.web.lanes import search_slot
from litfass.web.network import home_address

blueprint = Blueprint("downloads", __name__)

_MOST_PLAIN_IDS = 100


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
    """The items of the visitor's list, or of an exported manifest, whose id leads here."""
    item_ids = read_list() or unpack_ids(view().snapshot, request.args.get("packed", ""))[:MAX_TOP]
    name = "results" if request.args.get("name") == "results" else "list"
    return _download(view().items(item_ids), name, kind)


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
    address = f"{home}list.json?{_listing(items, name)}"
    manifest = Manifests(view(), home).of_list(items, f"{settings.name}: {name}", address)
    return _as_attachment(json_ld(manifest), f"{name}-iiif.json")


def _listing(items: Sequence[Item], name: str) -> str:
    """The query that names these very items. A search may have had an upload, and finds others next week."""
    item_ids = [item.id for item in items]
    if len(item_ids) <= _MOST_PLAIN_IDS:
        return urlencode({"name": name, "id": item_ids}, doseq=True)
    return urlencode({"name": name, "packed": pack_ids(view().snapshot, item_ids)})


def _as_attachment(response: Response, name: str) -> Response:
    response.headers["Content-Disposition"] = f"attachment; filename={name}"
    return response
