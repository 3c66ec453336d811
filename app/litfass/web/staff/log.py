"""The log of changes, undoing, and the corrections' export."""

from collections.abc import Sequence
from dataclasses import dataclass

from flask import Blueprint, request
from flask_babel import gettext
from werkzeug.wrappers import Response

from litfass.catalogue.fields import displayed
from litfass.errors import ChangeError
from litfass.search import Item
from litfass.staff.history import LoggedChange, changes_of
from litfass.staff.records import corrections_csv
from litfass.web.context import view
from litfass.web.downloads import csv_attachment
from litfass.web.page_models.levels import level_labels
from litfass.web.presenting import render
from litfass.web.staff.common import Paging, column_label, editor, go_back, local_time, notify

blueprint = Blueprint("log", __name__)

_LONGEST_VALUE_SHOWN = 120


@dataclass
class LogRow:
    change: LoggedChange
    when: str
    what: list[str]
    items: list[Item]  # The first that it names, and of a join also the last, if they are still there.


@dataclass
class LogPage:
    rows: list[LogRow]
    paging: Paging


def log_rows(changes: Sequence[LoggedChange]) -> list[LogRow]:
    return [LogRow(change, local_time(change.when), _in_words(change), _named(change)) for change in changes]


def _named(change: LoggedChange) -> list[Item]:
    is_join = any(edit.action == "join" for edit in (change.target or change).edits)
    return view().items(change.ids[:1] + (change.ids[-1:] if is_join else []))


def _in_words(change: LoggedChange) -> list[str]:
    if change.target:
        verb = gettext("Restored") if change.restores else gettext("Undid")
        return [f"{verb}: {words}" for words in _in_words(change.target)]
    if not change.edits:
        return [f"{gettext('Level')}: {level_labels()[change.level.label]}"]
    edit = change.edits[0]
    if edit.action == "correct":
        return [
            f"{column_label(one.column)}: {_quoted(one.was)} → {_quoted(one.value)}" for one in change.edits
        ]
    if edit.action == "crop":
        return [gettext("Crop corrected") if edit.value else gettext("Scan left whole")]
    if edit.action == "review":
        return [gettext("Copies confirmed") if edit.pictures else gettext("Copies rejected")]
    return [gettext("Objects joined") if edit.action == "join" else gettext("Picture split off")]


def _quoted(cell: str) -> str:
    text = displayed(cell)
    shortened = text if len(text) <= _LONGEST_VALUE_SHOWN else text[:_LONGEST_VALUE_SHOWN] + "…"
    return str(gettext("“%(text)s”", text=shortened)) if text else "–"


@blueprint.get("/log")
def page() -> bytes:
    changes = changes_of(view().snapshot.whole_log)
    paging = Paging.of(len(changes))
    return render("staff/log.html", LogPage(log_rows(changes[paging.shown]), paging))


@blueprint.post("/log/undo")
def undo() -> Response:
    batch = request.form.get("batch", "")
    try:
        editor().undo(batch)
    except ChangeError:
        notify(gettext("This change has been undone already."), is_problem=True)
    else:
        notify(gettext("The change has been undone."))
    return go_back("staff.log.page")


@blueprint.get("/corrections.csv")
def corrections() -> Response:
    return csv_attachment(corrections_csv(view().snapshot), "corrections.csv")
