"""What the staff's pages share: the editor, notices, paging, and the words for levels and their reasons."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, Any

import numpy as np
from flask import flash, redirect, request
from flask_babel import format_date, gettext, ngettext
from werkzeug.wrappers import Response

from litfass.catalogue.addresses import public_address
from litfass.catalogue.edits import objects_of
from litfass.catalogue.fields import LETTERING
from litfass.catalogue.levels import Level
from litfass.errors import ChangeError
from litfass.search import Item
from litfass.search.reasons import Reasons
from litfass.staff.accounts import User
from litfass.store.access import Cause
from litfass.web.context import caller, site, view
from litfass.web.links import link, page_link, with_parameter

if TYPE_CHECKING:
    from litfass.staff.editor import Editor

LONGEST_REASON = 500
PAGE_SIZE = 50

_LONGEST_NOTICE = 300  # It travels in the cookie.


def user() -> User:
    """The guard has made sure that there is one."""
    found = caller().user
    assert found is not None
    return found


def editor() -> "Editor":
    from litfass.staff.editor import Editor  # It brings the indexer, which would slow every server's start.

    return Editor(site().collection.store, view().snapshot, user().name)


def picture_of(item: Item) -> int:
    return int(view().snapshot.layout.pictures[item.row])


def read_reason() -> str:
    reason = " ".join(request.form.get("reason", "").split())
    if len(reason) > LONGEST_REASON:
        raise ChangeError(f"a reason can have at most {LONGEST_REASON} characters")
    return reason


def notify(text: str, *, undo: str | None = None, is_problem: bool = False) -> None:
    """Say something on the next page, with a button that undoes a batch."""
    notice: Any = {"text": text[:_LONGEST_NOTICE], "undo": undo, "is_problem": is_problem}
    flash(notice)


def set_level_and_notify(
    pictures: Sequence[int], level: Level, reason: str, done: str, *, may_lift: bool = True
) -> None:
    """Also say how many further pictures, such as copies, have changed with them."""
    before = view().snapshot
    batch = editor().set_level(pictures, level, reason, may_lift=may_lift)
    count = before.layout.picture_count
    changed = site().collection.store.snapshot().access.levels[:count] != before.access.levels
    changed[[picture for some in objects_of(before.layout.members, pictures) for picture in some]] = False
    further = int(np.count_nonzero(changed & (before.layout.row_of_picture >= 0)))
    also = ngettext("%(num)d copy has followed.", "%(num)d copies have followed.", further) if further else ""
    notify(f"{done} {also}", undo=batch)


def go_to(endpoint: str, **values: Any) -> Response:
    return redirect(link(endpoint, **values), 303)


def go_back(endpoint: str, **values: Any) -> Response:
    """To the page that the form names in `next`, or else to this one."""
    return redirect(page_link(request.values.get("next", "")) or link(endpoint, **values), 303)


@dataclass
class Paging:
    offset: int
    size: int
    total: int

    @classmethod
    def of(cls, total: int, size: int = PAGE_SIZE) -> "Paging":
        """A page past the end is the last."""
        offset = request.args.get("offset", 0, type=int)
        return cls(max(0, min(offset, (total - 1) // size * size)), size, total)

    @property
    def shown(self) -> slice:
        return slice(self.offset, self.end)

    @property
    def end(self) -> int:
        return min(self.total, self.offset + self.size)

    @property
    def previous_url(self) -> str | None:
        return with_parameter("offset", max(0, self.offset - self.size)) if self.offset else None

    @property
    def next_url(self) -> str | None:
        return with_parameter("offset", self.end) if self.end < self.total else None


def local_time(when: str | float) -> str:
    """By the server's clock. It is empty for what was decided before the store's migration."""
    moment = datetime.fromisoformat(when) if isinstance(when, str) else datetime.fromtimestamp(when, UTC)
    if moment.year < 2000:
        return ""
    moment = moment.astimezone()
    return f"{format_date(moment.date())}, {moment:%H:%M}"


def column_label(column: str) -> str:
    labels = {
        "title": gettext("Title"),
        "date": gettext("Date"),
        "creator": gettext("Creator"),
        "identifier": gettext("Shelf mark"),
        "rights": gettext("Rights"),
        "attribution": gettext("Credit"),
        "link": gettext("Source"),
        LETTERING: gettext("Lettering"),
    }
    return str(labels.get(column) or column.capitalize())


def short_location(location: str) -> str:
    """A table's name, or a harvest's address without its keys."""
    return public_address(location, location) if "://" in location else PurePosixPath(location).name


def reasons_in_words(reasons: Reasons) -> list[str]:
    if reasons.level == Level.PUBLIC:
        return []
    words = list(map(_cause_in_words, reasons.causes))
    if decision := reasons.decision:
        signature = ", ".join(filter(None, [decision.who, local_time(decision.when)]))
        decided = gettext("Decided by %(who)s", who=signature) if signature else gettext("Decided")
        words.append(f"{decided}: {decision.reason}" if decision.reason else decided)
    if reasons.original and reasons.is_joined:
        words.append(gettext("Joined to the restricted %(path)s", path=reasons.original[1]))
    elif reasons.original:
        words.append(gettext("A copy of the restricted %(path)s", path=reasons.original[1]))
    if reasons.is_unchecked:
        words.append(gettext("New, and not yet compared with the restricted pictures"))
    return list(dict.fromkeys(words))


def _cause_in_words(cause: Cause) -> str:
    restriction = cause.restriction
    words = [restriction.cause]
    if restriction.until:
        words.append(gettext("until %(day)s", day=format_date(date.fromordinal(restriction.until - 1))))
    table = short_location(restriction.origin)
    if cause.line:
        words.append(gettext("line %(line)s of %(table)s", line=cause.line, table=table))
    elif cause.line == 0:
        words.append(gettext("a row that %(table)s no longer has", table=table))
    return ", ".join(filter(None, [*words, table if cause.line is None else ""]))
