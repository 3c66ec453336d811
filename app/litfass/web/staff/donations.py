"""Donations: take their photos, show what the check has found, and record what is kept."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import cast, get_args

from flask import Blueprint, abort, render_template, request
from flask_babel import gettext
from werkzeug.wrappers import Response

from litfass.errors import ChangeError, NotFoundError
from litfass.search import Item
from litfass.search.answer import Outline
from litfass.search.export import to_csv
from litfass.staff import background
from litfass.staff.accounts import Role
from litfass.store.staff.donations import MOST_PHOTOS, Choice, Donation, Donations, Photo, PhotoFile
from litfass.web import examples
from litfass.web.context import caller, site, view
from litfass.web.downloads import csv_attachment
from litfass.web.failures import wants_json
from litfass.web.presenting import render
from litfass.web.staff.common import Paging, go_to, local_time, notify, user

blueprint = Blueprint("donations", __name__)

_LONGEST_NAME = 200
_LONGEST_NOTE = 1000
_DONATION = "/donations/<int(max=1000000000):number>"
_PHOTO = f"{_DONATION}/<int(max=1000000000):photo>"


@dataclass
class DonationsPage:
    donations: list[tuple[Donation, str]]  # Each with its time.
    paging: Paging


@dataclass
class PhotoRow:
    position: int
    photo: Photo
    held: Item | None
    differences: list[Outline]
    repeat_of: tuple[int, str] | None  # The earlier photo's position and name.


@dataclass
class DonationPage:
    donation: Donation
    made: str
    rows: list[PhotoRow]
    verdicts: Counter[str]
    repeats: int
    can_identify: bool
    most_photos: int = MOST_PHOTOS


def _donations() -> Donations:
    return Donations(site().collection.store.path)


@blueprint.get("/donations")
def listed() -> bytes:
    donations = _donations().listed()
    paging = Paging.of(len(donations))
    page = DonationsPage([(one, local_time(one.made)) for one in donations[paging.shown]], paging)
    return render("staff/donations.html", page)


@blueprint.post("/donations")
def create() -> Response:
    name = " ".join(request.form.get("name", "").split())[:_LONGEST_NAME]
    return go_to("staff.donations.page", number=_donations().create(name or gettext("Donation"), user().name))


def _page(number: int, first: int = 0) -> DonationPage:
    """With the rows of the photos from the number `first` on."""
    donation = _donations().get(number)
    photos = _donations().photos(number)
    if donation.waiting:
        background.start(site().collection.store.path)
    named = {photo.number: (position, photo.name) for position, photo in enumerate(photos, 1)}
    held_rows = {
        photo.item: view().snapshot.row_of(photo.item)
        for photo in photos
        if photo.item and photo.number >= first
    }
    present = {item_id: row for item_id, row in held_rows.items() if row is not None}
    held = dict(zip(present, view().items_at(present.values()), strict=True))
    rows = [
        PhotoRow(
            position,
            photo,
            held.get(photo.item),
            json.loads(photo.differences),
            named.get(photo.repeats or 0),
        )
        for position, photo in enumerate(photos, 1)
        if photo.number >= first
    ]
    return DonationPage(
        donation=donation,
        made=local_time(donation.made),
        rows=rows,
        verdicts=Counter(photo.verdict for photo in photos),
        repeats=sum(bool(photo.verdict and photo.repeats) for photo in photos),
        can_identify=view().capabilities.identify,
    )


@blueprint.get(_DONATION)
def page(number: int) -> bytes:
    return render("staff/donation.html", _page(number))


@blueprint.get(f"{_DONATION}-progress")
def progress(number: int) -> str:
    """The summary and the later rows, which a script puts into the page. Its address is as deep as the page's."""
    model = _page(number, request.args.get("from", 0, type=int))
    return render_template("staff/donation_rows.html", page=model, can_edit=caller().may(Role.EDITOR))


@blueprint.post(f"{_DONATION}/photos")
def add_photos(number: int) -> Response:
    uploads = [
        ((one.filename or "?")[-_LONGEST_NAME:], examples.content_of(one)) for one in examples.uploads()
    ]
    left_out = _donations().add_photos(number, uploads)
    background.start(site().collection.store.path)
    if left_out:
        raise ChangeError(
            gettext(
                "A donation can have at most %(count)s photos. Please start another for those from %(name)s on.",
                count=MOST_PHOTOS,
                name=left_out[0],
            )
        )
    return Response(status=204) if wants_json() else go_to("staff.donations.page", number=number)


@blueprint.get(f"{_PHOTO}-<any(thumbnail, preview):size>.jpg")
def picture(number: int, photo: int, size: PhotoFile) -> Response:
    try:
        return Response(_donations().file(number, photo, size).read_bytes(), mimetype="image/jpeg")
    except FileNotFoundError:
        raise NotFoundError("there is no such photo") from None


@blueprint.post(_PHOTO)
def decide(number: int, photo: int) -> Response:
    choice = request.form.get("choice", "")
    note = " ".join(request.form.get("note", "").split())
    if choice not in get_args(Choice) or len(note) > _LONGEST_NOTE:
        abort(400, f"choose keep or decline, with a note of at most {_LONGEST_NOTE:,} characters")
    shown_note = request.form.get("was_note", "").split()

    def changed(now: Photo) -> Photo:
        """Only what this editor has changed counts: a colleague may be working on the same list."""
        if choice != request.form.get("was_choice", ""):
            now = now._replace(choice=cast(Choice, choice))
        if note.split() != shown_note:
            if now.note.split() not in (shown_note, note.split()):
                raise ChangeError(
                    gettext(
                        "%(who)s has just written “%(note)s”. Reload the page.", who=now.who, note=now.note
                    )
                )
            now = now._replace(note=note)
        return now._replace(who=user().name)

    _donations().decide(number, photo, changed)
    if wants_json():
        return Response(status=204)
    return go_to("staff.donations.page", number=number, _anchor=f"photo-{photo}")


@blueprint.post(f"{_DONATION}/again")
def check_again(number: int) -> Response:
    _donations().check_again(number)
    return go_to("staff.donations.page", number=number)


@blueprint.post(f"{_DONATION}/delete")
def delete(number: int) -> Response:
    _donations().delete(number)
    notify(gettext("The donation and its photos have been deleted."))
    return go_to("staff.donations.listed")


@blueprint.get(f"{_DONATION}.csv")
def export(number: int) -> Response:
    rows = [
        {
            "number": row.position,
            "photo": row.photo.name,
            "verdict": row.photo.verdict or "waiting",
            "repeat_of": row.repeat_of[1] if row.repeat_of else "",
            "shelf_mark": row.held.metadata.get("identifier", "") if row.held else "",
            "title": row.held.title if row.held else "",
            "id": row.photo.item,
            "path": row.held.path if row.held else "",
            "level": row.held.level if row.held else "",
            "decision": row.photo.choice,
            "note": row.photo.note,
            "who": row.photo.who,
            "when": row.photo.decided,
            "error": row.photo.error,
        }
        for row in _page(number).rows
    ]
    return csv_attachment(to_csv(rows, ("number", "photo", "verdict")), f"donation-{number}.csv")
