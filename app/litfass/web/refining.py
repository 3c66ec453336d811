"""The results page is one form, sent to the address of the search on screen. Its button says what to change."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from litfass.search import Colour, Query
from litfass.search.query import MAX_EXAMPLES, MAX_OFFSET, MAX_TOP
from litfass.web.forms import LIST_FIELDS
from litfass.web.search_state import SearchState, too_many_note

OFFERED_COLOUR = Colour("c8372d", 50)
_OPPOSITES = {"item": "unlike", "unlike": "item"}
_LONGEST_STEP = 96


def refine(state: SearchState, form: Mapping[str, str]) -> SearchState:
    """Apply the button that `form` was sent with, if any. Raises `QueryError` if the result is no valid query."""
    query = state.query
    if "more" in form:
        return replace(
            state, query=query.replace(top=min(MAX_TOP, query.top + min(query.top, _LONGEST_STEP)))
        )
    if "next" in form:
        return replace(state, query=query.replace(offset=min(MAX_OFFSET, query.offset + query.top)))
    if "refining" not in form or "detect" in form or "on-screen" in form:
        return state

    name = form.get("add", "").partition("=")[0]
    if name in _OPPOSITES and len(getattr(query, name)) == MAX_EXAMPLES:
        return state.with_note(too_many_note())
    uploads = {key: one for key, one in state.uploads.items() if form.get("remove") != f"upload={key}"}
    # Another search starts at its own beginning.
    query = query.replace(offset=0, top=min(query.top, _LONGEST_STEP))
    return state.with_pictures(_change_query(query, form), uploads)


def _change_query(query: Query, form: Mapping[str, str]) -> Query:
    colour = f"{form.get('new-colour', '')}:{form.get('new-share') or OFFERED_COLOUR.share}"
    # Without scripts, Enter in the share's field presses the search button.
    is_changed = form.get("apply") == "ask" and "new-colour" in form and colour != f"#{OFFERED_COLOUR}"
    if "add-colour" in form or is_changed:
        (new,) = Query.parse({"colour": colour}).colour
        query = query.replace(colour=[*(old for old in query.colour if old.rgb != new.rgb), new])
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
