"""One parser from form fields to a query, for the pages and the API alike, and the way back."""

from typing import Any, get_origin

from flask import request
from werkzeug.datastructures import MultiDict

from litfass.search import Query
from litfass.search.query import MAX_TOP

LIST_FIELDS = frozenset(
    name for name, field in Query.model_fields.items() if get_origin(field.annotation) is list
)
FILTER_FIELDS = ("q", "ask", "year_from", "year_to", "creator", "folder", "facet", "object")


# The results form has a control for each of these.
_CONTROLS = (
    "ask",
    "top",
    "descriptor",
    "method",
    "fold",
    "centre",
    "rerank",
    "sort",
    "year_from",
    "year_to",
    "region",
    "find",
)
# These buttons act on the search as it is on screen, whatever has been typed since.
_BUTTONS_ON_SCREEN = ("more", "next", "add", "remove", "years", "detect", "on-screen")


def is_refining() -> bool:
    """Whether the results page's form was sent. Its action is the address of the search on screen."""
    return "refining" in request.form


def _sent_values() -> MultiDict[str, str]:
    if not is_refining():
        return request.values
    values = MultiDict(request.args)
    if not any(button in request.form for button in _BUTTONS_ON_SCREEN):
        for name in (*_CONTROLS, *(name for name in request.form if name.startswith("find:"))):
            values.setlist(name, request.form.getlist(name))
    return values


def read_query() -> Query:
    """Parse the request's query. Raises `QueryError`."""
    return Query.parse(sent_fields())


def sent_fields() -> dict[str, Any]:
    """The query's fields in the request's address and form. An empty control means the default."""
    sent_values = _sent_values()
    fields: dict[str, Any] = {}
    for name, sent in sent_values.lists():
        values = [value for value in sent if value.strip()]
        if values and name.startswith("find:"):  # A column's own search box.
            fields.setdefault("find", []).append(f"{name.removeprefix('find:')}={values[-1]}")
        elif not values or name not in Query.model_fields:
            continue
        elif name in LIST_FIELDS:
            fields[name] = values
        elif name == "descriptor":
            fields[name] = "+".join(values)  # Several are a blend.
        else:
            fields[name] = values[-1]
    if method := sent_values.get("method"):  # The researchers' choice wins over the plain one.
        fields["descriptor"] = method
    return fields


def read_list() -> list[str]:
    """Return the ids of the visitor's list, as the request gives them."""
    return request.values.getlist("id")[:MAX_TOP]


def to_fields(query: Query) -> list[tuple[str, str]]:
    """Write a query as names and values, for a form or an address. Defaults are left out."""
    pairs = []
    for name, value in query.model_dump(exclude_defaults=True).items():
        if name in LIST_FIELDS:
            pairs += [(name, member) for member in value]
        else:
            pairs.append((name, str(int(value) if isinstance(value, bool) else value)))
    return pairs


def page_order(query: Query) -> str:
    """Return the order of a page and its downloads: the visitor's, else word hits best first, else by date."""
    if query.sort or query.ask or query.q or query.text:
        return query.sort
    return "date"
