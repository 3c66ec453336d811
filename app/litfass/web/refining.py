"""The results page is one form that holds the search as it was. The button that sent it says what to change."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from litfass.errors import QueryError
from litfass.search import Example, Query, Region
from litfass.search.query import MAX_TOP
from litfass.web.forms import LIST_FIELDS

_DEFAULT_COLOUR_SHARE = 50
_OPPOSITES = {"item": "unlike", "unlike": "item"}


@dataclass(frozen=True)
class Detection:
    """An object that the detector found, and that the visitor can pick as a region."""

    label: str
    score: float
    region: Region


_DETECTIONS: TypeAdapter[list[Detection]] = TypeAdapter(Annotated[list[Detection], Field(max_length=100)])


@dataclass(frozen=True)
class SearchState:
    """All that the results page's form holds."""

    query: Query
    examples: list[Example]
    detections: list[Detection]

    @property
    def subject_keys(self) -> list[str]:
        """The names by which regions refer to the pictures: the uploads' numbers, then the items' ids."""
        return [*map(str, range(len(self.examples))), *self.query.item]


def read_detections(text: str) -> list[Detection]:
    """Read what `write_detections` wrote. Raises `QueryError` for anything else."""
    try:
        return _DETECTIONS.validate_json(text)
    except ValidationError:
        raise QueryError("the objects that this page carried are damaged: find them again") from None


def write_detections(detections: list[Detection]) -> str:
    """Write detections as JSON, for the form to send again."""
    return _DETECTIONS.dump_json(detections).decode()


def refine(state: SearchState, form: Mapping[str, str]) -> SearchState:
    """Apply the button that `form` was sent with, if any. Raises `QueryError` if the result is no valid query."""
    query = _change_query(state.query, form)
    uploads = {str(number): example for number, example in enumerate(state.examples)}
    name, _, number = form.get("remove", "").partition("=")
    if name == "upload":
        uploads.pop(number, None)

    # Regions and detections follow their picture to its new number, or leave with it.
    new_keys = {old: str(new) for new, old in enumerate(uploads)} | {item: item for item in query.item}
    if not state.subject_keys or state.subject_keys[0] in new_keys:
        new_keys[""] = ""
    if not (uploads or query.item):
        new_keys = {}

    def moved(region: Region) -> Region:
        return replace(region, subject=new_keys[region.subject])

    regions = [moved(region) for region in query.region if region.subject in new_keys]
    detections = [
        replace(detection, region=moved(detection.region))
        for detection in state.detections
        if detection.region.subject in new_keys
    ]
    return SearchState(query.replace(region=regions), list(uploads.values()), detections)


def _change_query(query: Query, form: Mapping[str, str]) -> Query:
    if "more" in form:
        query = query.replace(top=min(MAX_TOP, 2 * query.top))
    if "add-colour" in form:
        share = form.get("new-share") or _DEFAULT_COLOUR_SHARE
        query = _add(query, "colour", f"{form.get('new-colour', '')}:{share}")
    if "years" in form:
        first, _, last = form["years"].partition(":")
        query = query.replace(year_from=first or None, year_to=last or None)
    if "add" in form:
        name, _, text = form["add"].partition("=")
        query = _add(query, name, text)
    if "remove" in form:
        name, _, text = form["remove"].partition("=")
        query = _remove(query, name, text)
    return query


def _add(query: Query, name: str, text: str) -> Query:
    """Add a value to a list, or set any other field."""
    if not text.strip():
        return query
    if name not in LIST_FIELDS or name == "folder":  # Folders are drilled into, one at a time.
        return query.replace(**{name: text})
    if name in _OPPOSITES:
        query = _remove(query, _OPPOSITES[name], text)
    return query.replace(**{name: [*_others(query, name, text), text]})


def _remove(query: Query, name: str, text: str) -> Query:
    """Remove a value from a list, or reset a whole field."""
    if name == "years":
        return query.replace(year_from=None, year_to=None)
    if name in LIST_FIELDS and text:
        return query.replace(**{name: _others(query, name, text)})
    return query.replace(**{name: None})


def _others(query: Query, name: str, text: str) -> list[Any]:
    """Return a list field's values, without the one that `text` means."""
    (meant,) = getattr(Query.parse({name: text}), name)
    return [value for value in getattr(query, name) if value != meant]
