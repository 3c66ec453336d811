"""The results page is one form that holds the query as it was. The button that sent it says what to change."""

from typing import Any

from flask import request
from pydantic import TypeAdapter, ValidationError

from litfass.errors import QueryError
from litfass.search import Example, Query
from litfass.search.answer import Object
from litfass.search.query import MAX_TOP
from litfass.web import forms

_FOUND = TypeAdapter(list[Object])


def refine(query: Query, examples: list[Example]) -> tuple[Query, list[Example], list[dict[str, Any]]]:
    """The changed query, its uploads, and the objects found earlier that are still on offer."""
    pairs, sent = forms.to_fields(query), request.values
    found = _found_objects()

    def without(name: str, value: str | None = None) -> list[tuple[str, str]]:
        return [pair for pair in pairs if pair[0] != name or value not in (None, pair[1])]

    if "more" in sent:
        pairs.append(("top", str(min(MAX_TOP, 2 * query.top))))
    if "add-colour" in sent:
        pairs.append(("colour", f"{sent.get('new-colour', '').lstrip('#')}:{sent.get('new-share') or 50}"))
    if "years" in sent:
        pairs += zip(("year_from", "year_to"), sent["years"].split(":"), strict=False)
    if "add" in sent:
        name, _, value = sent["add"].partition("=")
        if name in ("item", "unlike"):  # An item can't be on both sides.
            pairs = without("unlike" if name == "item" else "item", value)
        pairs = [*(without(name) if name == "folder" else without(name, value)), (name, value)]
    if "remove" in sent:
        name, _, value = sent["remove"].partition("=")
        pairs = without(name, value or None)
        if name == "years":
            pairs = [pair for pair in pairs if not pair[0].startswith("year_")]
        if name == "upload":
            kept = [str(number) for number in range(len(examples)) if str(number) != value]
            pairs = _renumbered(pairs, {old: str(new) for new, old in enumerate(kept)})
            examples, found = [examples[int(number)] for number in kept], []

    # Regions and objects leave with their picture.
    keys = {"", *map(str, range(len(examples))), *(value for name, value in pairs if name == "item")}
    pairs = [
        pair
        for pair in pairs
        if pair[0] != "region" or (len(keys) > 1 and pair[1].rpartition(":")[0] in keys)
    ]
    found = [one for one in found if one["region"].partition(":")[0] in keys]
    return Query.parse(forms.read_fields(pairs)), examples, found


def _renumbered(pairs: list[tuple[str, str]], numbers: dict[str, str]) -> list[tuple[str, str]]:
    renumbered = []
    for name, value in pairs:
        key, _, corners = value.partition(":")
        if name != "region" or not (key.isdigit() and len(key) < 4):
            renumbered.append((name, value))
        elif key in numbers:
            renumbered.append((name, f"{numbers[key]}:{corners}"))
    return renumbered


def _found_objects() -> list[dict[str, Any]]:
    try:
        found = _FOUND.validate_json(request.form.get("found", "[]"))
    except ValidationError:
        raise QueryError("the objects that this page carried are damaged: find them again") from None
    Query.parse({"region": [one.region for one in found]})
    return [vars(one) for one in found]
