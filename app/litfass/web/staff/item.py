"""One object: its level, its record, its pictures, suggestions, and its history."""

from dataclasses import dataclass

from flask import Blueprint, render_template, request
from flask_babel import gettext
from werkzeug.wrappers import Response

from litfass.catalogue.dates import year_range
from litfass.catalogue.fields import displayed
from litfass.catalogue.levels import Level
from litfass.errors import ChangeError, OptionError
from litfass.search import Item
from litfass.search.reasons import reasons_for
from litfass.staff.accounts import Role
from litfass.staff.history import changes_of
from litfass.staff.records import correctable_columns, fields_of
from litfass.staff.suggestions import Suggestion, suggestions_for
from litfass.store import queries
from litfass.web.context import caller, site, view
from litfass.web.failures import wants_json
from litfass.web.page_models.levels import level_labels
from litfass.web.presenting import render
from litfass.web.staff.common import (
    column_label,
    editor,
    go_to,
    notify,
    picture_of,
    read_reason,
    reasons_in_words,
    set_level_and_notify,
)
from litfass.web.staff.crops import margins_of
from litfass.web.staff.log import LogRow, log_rows

blueprint = Blueprint("item", __name__)

_SHOWN_CHANGES = 20


@dataclass
class RecordField:
    column: str
    label: str
    value: str
    is_public: bool
    catalogued: str | None = None  # What the catalogue says, if that has been corrected.


@dataclass
class Offer:
    suggestion: Suggestion
    label: str


@dataclass
class ObjectPage:
    item: Item
    why: list[str]
    pictures: list[Item]
    margins: dict[str, float]
    correctable: list[RecordField]
    other_fields: list[RecordField]
    offers: list[Offer]
    history: list[LogRow]


@blueprint.get("/items/<item_id>")
def page(item_id: str) -> bytes:
    offers = _offers(item_id)
    snapshot = view().snapshot
    item = view().item(item_id)
    picture = picture_of(item)
    pictures = view().pictures_of(item.id)
    fields = fields_of(snapshot, [picture])[picture]
    stated = queries.stated_fields(snapshot, [picture])[picture]

    def field(column: str) -> RecordField:
        is_corrected = column in snapshot.edited.fields.get(picture, ())
        return RecordField(
            column,
            column_label(column),
            displayed(fields.get(column, "")),
            is_public=column in snapshot.policy.shown,
            catalogued=displayed(stated.get(column, "")) if is_corrected else None,
        )

    correctable = correctable_columns(snapshot)
    ids = {one.id for one in pictures}
    changes = [change for change in changes_of(snapshot.whole_log) if not ids.isdisjoint(change.ids)]
    model = ObjectPage(
        item=item,
        why=reasons_in_words(reasons_for(snapshot, [item.row])[0]),
        pictures=pictures,
        margins=margins_of(item.crop),
        correctable=list(map(field, correctable)),
        other_fields=[field(column) for column in fields if column not in (*correctable, "file")],
        offers=offers,
        history=log_rows(changes[:_SHOWN_CHANGES]),
    )
    return render("staff/item.html", model)


def _offers(item_id: str) -> list[Offer]:
    with site().admission.search.slot():
        return [Offer(one, column_label(one.column)) for one in suggestions_for(view(), view().item(item_id))]


@blueprint.get("/suggestions")
def suggestions() -> str:
    """The suggestions alone, which a script puts into the list of objects. Its address is as deep as that page's."""
    item_id = request.args.get("item", "")
    return render_template(
        "staff/suggestions.html",
        offers=_offers(item_id),
        item_id=item_id,
        can_edit=caller().may(Role.EDITOR),
    )


@blueprint.post("/items/<item_id>/level")
def set_level(item_id: str) -> Response:
    level = Level.parse(request.form.get("new_level", ""))
    reason = read_reason()
    item = view().item(item_id)
    if not reason:
        notify(gettext("Nothing was changed: a reason is needed."), is_problem=True)
    elif level < Level.parse(item.level) and item.level != request.form.get("was_level", item.level):
        notify(
            gettext("This object has just been restricted, so nothing was changed. Please see why."),
            is_problem=True,
        )
    else:
        done = gettext("Its level is now “%(level)s”.", level=level_labels()[level.label])
        set_level_and_notify([picture_of(item)], level, reason, done)
    return go_to("staff.item.page", item_id=item_id)


@blueprint.post("/items/<item_id>/record")
def correct(item_id: str) -> Response:
    """The form says what each field held when it was shown, so that no colleague's correction is lost."""
    picture = picture_of(view().item(item_id))
    typed = _typed_over()
    current = fields_of(view().snapshot, [picture])[picture]
    contested = [
        column
        for column, value in typed.items()
        if displayed(current.get(column, "")).split()
        not in (request.form.get(f"was:{column}", "").split(), value.split())
    ]
    unsaved = " / ".join(typed.pop(column) for column in contested)
    batch = editor().correct(picture, typed, read_reason())
    problem = gettext(
        "Somebody has just changed the same field, so this wasn’t saved: %(value)s", value=unsaved
    )
    if wants_json():
        if contested:
            raise ChangeError(problem)
        return Response(status=204)
    if contested:
        notify(problem, is_problem=True)
    if batch:
        notify(gettext("The correction is saved.") + " " + _reading_of(typed.get("date", "")), undo=batch)
    elif not contested:
        notify(gettext("Nothing was changed."))
    return go_to("staff.item.page", item_id=item_id)


def _reading_of(date: str) -> str:
    """Say how a date is understood, so that a slip such as 19188 is noticed."""
    years = year_range(date)
    if years is None:
        return str(gettext("Its date gives no year, so no filter will find it.")) if date.strip() else ""
    return str(gettext("Filters take its date as %(years)s.", years="–".join(map(str, dict.fromkeys(years)))))


def _typed_over() -> dict[str, str]:
    fields = {
        name[len("field:") :]: value for name, value in request.form.items() if name.startswith("field:")
    }
    return {
        column: value
        for column, value in fields.items()
        if value.split() != request.form.get(f"was:{column}", "").split()
    }


@blueprint.post("/items/<item_id>/join")
def join(item_id: str) -> Response:
    other = request.form.get("other", "").strip()
    name = other.rstrip("/").rpartition("/")[2] if "/items/" in other else other
    try:
        batch = editor().join(picture_of(view().item(item_id)), name, read_reason())
    except OptionError:
        problem = gettext(
            "“%(name)s” names no object, or several. Give a shelf mark, a file name or an id.",
            name=other[:100],
        )
        notify(problem, is_problem=True)
    except ChangeError:
        notify(gettext("“%(name)s” is part of this object already.", name=other[:100]), is_problem=True)
    else:
        notify(gettext("The objects are joined, and share the stricter level."), undo=batch)
    return go_to("staff.item.page", item_id=item_id)


@blueprint.post("/items/<item_id>/split")
def split(item_id: str) -> Response:
    item = view().item(item_id)
    batch = editor().split(picture_of(item), read_reason()) if item.object.pictures > 1 else None
    notify(gettext("This picture is now an object of its own."), undo=batch)
    return go_to("staff.item.page", item_id=item_id)
