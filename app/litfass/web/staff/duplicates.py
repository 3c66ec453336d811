"""Review the groups of copies, one at a time."""

from dataclasses import dataclass

import numpy as np
from flask import Blueprint, request
from flask_babel import gettext
from werkzeug.wrappers import Response

from litfass.search import Item
from litfass.search.copies import listed_groups, reviewed_rows
from litfass.store import queries
from litfass.web.context import view
from litfass.web.presenting import render
from litfass.web.staff.common import Paging, editor, go_back, notify, picture_of

blueprint = Blueprint("duplicates", __name__)

_MOST_SHOWN = 60


@dataclass
class Copy:
    item: Item
    file_bytes: int
    is_best: bool


@dataclass
class ReviewPage:
    was_checked: bool
    shows_confirmed: bool
    open_count: int
    confirmed_count: int
    paging: Paging
    copies: list[Copy]
    group_size: int


def _groups_by_state() -> tuple[list[list[int]], list[list[int]]]:
    """The groups that await a review, and those in which every picture has been confirmed."""

    def divide() -> tuple[list[list[int]], list[list[int]]]:
        confirmed = set(reviewed_rows(view()))
        groups = listed_groups(view())
        return (
            [group for group in groups if not confirmed.issuperset(group)],
            [group for group in groups if confirmed.issuperset(group)],
        )

    return view().memo.get("groups by state", divide)


@blueprint.get("/duplicates")
def page() -> bytes:
    waiting, confirmed = _groups_by_state()
    shows_confirmed = request.args.get("show") == "confirmed"
    groups = confirmed if shows_confirmed else waiting
    paging = Paging.of(len(groups), 1)
    group = groups[paging.offset] if groups else []
    model = ReviewPage(
        was_checked=view().capabilities.duplicates,
        shows_confirmed=shows_confirmed,
        open_count=len(waiting),
        confirmed_count=len(confirmed),
        paging=paging,
        copies=_copies(group) if group else [],
        group_size=len(group),
    )
    return render("staff/duplicates.html", model)


def _copies(group: list[int]) -> list[Copy]:
    """Of a huge group, the first picture and those that are still to be reviewed."""
    snapshot = view().snapshot
    rows = [group[0], *sorted(group[1:], key=reviewed_rows(view()).__contains__)][:_MOST_SHOWN]
    items = view().items_at(rows)
    sizes = [file.size for file, _ in queries.files_of(snapshot, rows)]
    # Until somebody has chosen, the largest scan is offered as the best.
    is_chosen = picture_of(items[0]) in snapshot.edited.reviews.best
    best = 0 if is_chosen else int(np.argmax([item.width * item.height for item in items]))
    return [
        Copy(item, size, number == best) for number, (item, size) in enumerate(zip(items, sizes, strict=True))
    ]


@blueprint.post("/duplicates")
def review() -> Response:
    form = request.form
    ids = list(dict.fromkeys(form.getlist("id")))
    apart = set(ids if form.get("verdict") == "reject" else form.getlist("apart"))
    pictures = {item_id: picture_of(view().item(item_id)) for item_id in ids}
    confirmed = sorted((one for one in ids if one not in apart), key=lambda one: one != form.get("best"))
    if len(ids) < 2 or (len(confirmed) > 1 and confirmed[0] != form.get("best")):
        notify(gettext("Nothing was changed: the best copy must be one of the copies."), is_problem=True)
    else:
        batch = editor().review(
            [pictures[one] for one in confirmed], [pictures[one] for one in ids if one in apart]
        )
        notify(gettext("Copies confirmed") if len(confirmed) > 1 else gettext("Copies rejected"), undo=batch)
    return go_back("staff.duplicates.page")
