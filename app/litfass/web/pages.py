"""The HTML pages apart from the results. Each works without JavaScript, the visitor's list aside."""

from flask import Blueprint, request
from werkzeug.wrappers import Response as AnyResponse

from litfass.errors import SharedShelfMarkError
from litfass.search import Query
from litfass.web.context import view
from litfass.web.forms import read_list
from litfass.web.lanes import search_slot
from litfass.web.page_models import simple
from litfass.web.page_models.item import build_item_page
from litfass.web.portal import shelf_marks
from litfass.web.presenting import render

blueprint = Blueprint("pages", __name__)
blueprint.register_error_handler(SharedShelfMarkError, shelf_marks.offer_choice)


@blueprint.get("/")
def start() -> bytes:
    """The start page."""
    return render("start.html", simple.build_start_page(view()))


@blueprint.get("/items/<path:item_id>")
def item(item_id: str) -> bytes | AnyResponse:
    """An item's page, with similar items. A shelf mark leads to it."""
    # An id that is too long for a query is no item's, and must give 404.
    query = Query(identify=False, fold=True).model_copy(update={"item": [item_id]})
    with search_slot(query):
        shown = view().item(item_id)
        if view().row_with_id(item_id) is None:
            return shelf_marks.redirect_to(shown)
        query = query.replace(item=shown.id)
        answer = view().answer(query, [])
    return render("item.html", build_item_page(view(), shown, query, answer))


@blueprint.get("/duplicates")
def duplicates() -> bytes:
    """The groups of copies, some at a time, or all the copies `of` one item."""
    number = max(1, request.args.get("page", 1, type=int))
    return render("duplicates.html", simple.build_duplicates_page(view(), number, request.args.get("of", "")))


@blueprint.route("/list", methods=["GET", "POST"])
def visitors_list() -> bytes:
    """The visitor's list. It lives in the browser, which sends its ids to have them shown."""
    item_ids = read_list()
    return render("list.html", simple.build_list_page(view(), item_ids))
