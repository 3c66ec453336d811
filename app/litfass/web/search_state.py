"""The search on screen, as one value. The page's address, title, links and form are all written from it."""

import re
import secrets
from dataclasses import dataclass, field, replace
from typing import Annotated, Self
from urllib.parse import urlencode

from flask import request
from flask_babel import gettext, ngettext
from pydantic import Field, TypeAdapter, ValidationError

from litfass.errors import NotFoundError, QueryError
from litfass.search import Example, Query, Region, View
from litfass.search.query import MAX_EXAMPLES
from litfass.web.forms import to_fields

UPLOAD_KEY = "upload"  # In an address, it stands for a picture that only the visitor's tab has.
DETECT = "detect"


@dataclass(frozen=True)
class Detection:
    """An object that the detector found, and that the visitor can pick as a region."""

    label: str
    score: float
    region: Region


_DETECTIONS: TypeAdapter[list[Detection]] = TypeAdapter(Annotated[list[Detection], Field(max_length=100)])


@dataclass(frozen=True)
class SearchState:
    query: Query
    uploads: dict[str, Example] = field(default_factory=dict)  # By key.
    detects: bool = False  # The first picture's objects are on offer.
    detections: list[Detection] | None = None  # The form carries them, so that they are only looked for once.
    notes: tuple[str, ...] = ()  # What had to be left out of the search.

    @property
    def examples(self) -> list[Example]:
        return list(self.uploads.values())

    @property
    def subject_keys(self) -> list[str]:
        """The names by which regions refer to the pictures: the uploads' numbers, then the items' ids."""
        return [*map(str, range(len(self.uploads))), *self.query.item]

    def parameters(self, **further: object) -> str:
        """The address from its question mark on, which is empty for plain browsing."""
        pairs: list[tuple[str, object]] = [(UPLOAD_KEY, key) for key in self.uploads]
        pairs += [*to_fields(self.query), *([(DETECT, 1)] if self.detects else []), *further.items()]
        return "?" + urlencode(pairs, safe=":,") if pairs else ""

    def with_note(self, note: str) -> Self:
        return replace(self, notes=(*self.notes, note))

    def with_pictures(self, query: Query, uploads: dict[str, Example]) -> Self:
        """Regions follow their picture to its new number, or leave with it. So do the objects on offer."""
        numbers = {key: str(number) for number, key in enumerate(uploads)}
        names = {str(old): numbers[key] for old, key in enumerate(self.uploads) if key in numbers}
        names |= {item: item for item in query.item}
        old_first = next(iter([*self.uploads, *self.query.item]), None)
        has_same_first = old_first is not None and old_first in [*uploads, *query.item][:1]
        # A region without a name belongs to the first picture.
        if self.subject_keys and self.subject_keys[0] in names:
            names[""] = "" if has_same_first else names[self.subject_keys[0]]
        elif not self.subject_keys and (uploads or query.item):
            names |= {name: name for name in ("", *numbers.values())}

        regions = [replace(one, subject=names[one.subject]) for one in query.region if one.subject in names]
        kept = self if has_same_first else replace(self, detects=False, detections=None)
        return replace(kept, query=query.replace(region=regions), uploads=uploads)


def new_key() -> str:
    return secrets.token_hex(5)


def upload_keys() -> list[str]:
    """The keys in the request's address."""
    keys = [key for key in request.args.getlist(UPLOAD_KEY) if re.fullmatch(r"[0-9a-f]{10}", key)]
    return list(dict.fromkeys(keys))[:MAX_EXAMPLES]


def too_many_note() -> str:
    return str(
        gettext(
            "A search can name %(count)s items at most, so the further ones were left out.",
            count=MAX_EXAMPLES,
        )
    )


def without_missing(view: View, state: SearchState) -> SearchState:
    """A shared search outlives the items that it names. Those that remain are named by their ids."""
    query = state.query
    ids = {}
    for name in {*query.item, *query.unlike, *filter(None, [query.object])}:
        try:
            ids[name] = view.item(name).id
        except NotFoundError:
            ids[name] = ""

    def renamed(names: list[str]) -> list[str]:
        return list(dict.fromkeys(ids[name] for name in names))

    regions = [replace(one, subject=ids.get(one.subject) or one.subject) for one in query.region]
    state = replace(
        state, query=query.replace(item=[ids[name] or name for name in query.item], region=regions)
    )
    present = state.query.replace(
        item=list(filter(None, renamed(query.item))),
        unlike=list(filter(None, renamed(query.unlike))),
        object=ids.get(query.object),
    )
    if not (missing := list(ids.values()).count("")):
        return replace(state, query=present)
    note = ngettext(
        "%(num)d item that this search named isn’t available, and was left out.",
        "%(num)d items that this search named aren’t available, and were left out.",
        missing,
    )
    return state.with_pictures(present, state.uploads).with_note(note)


def read_detections(text: str | None) -> list[Detection] | None:
    """Read what `write_detections` wrote. Raises `QueryError` for anything else."""
    try:
        return None if text is None else _DETECTIONS.validate_json(text)
    except ValidationError:
        raise QueryError("the objects that this page carried are damaged: find them again") from None


def write_detections(detections: list[Detection]) -> str:
    """Write detections as JSON, for the form to send again."""
    return _DETECTIONS.dump_json(detections).decode()
