"""Check the photos of donations that wait, some at a time. All that is needed to go on is on disk."""

import json
from contextlib import suppress
from typing import NamedTuple

from litfass.errors import ImageError
from litfass.identify import Impression
from litfass.images import UPLOAD_DECODE_BYTES, read_picture
from litfass.machine import cores, in_parallel
from litfass.search import Collection, Query, View
from litfass.search.photo_check import PhotoCheck, Repeats, check_photo
from litfass.search.spaces import oldest_descriptor
from litfass.store import render_previews
from litfass.store.staff.donations import MOST_PHOTOS, Donations, Photo, PhotoFile

_PHOTOS_A_CORE = 6
_MOST_ATTEMPTS = 3


class _Result(NamedTuple):
    photo: Photo
    files: dict[PhotoFile, bytes]
    check: PhotoCheck | None = None


def _quickest_query(view: View) -> Query:
    """Only the verdict counts here, so no further network need run."""
    return Query(top=1, descriptor=oldest_descriptor(view.snapshot).name)


class DonationCheck:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._donations = Donations(collection.store.path)
        self._repeats: Repeats[int] = Repeats(MOST_PHOTOS)
        self._last = 0, 0  # The donation and the photo up to which `_repeats` has seen all.

    def check_some(self) -> None:
        self._collection.warm_up()  # A store that can't be searched is no photo's fault.
        photos = self._donations.take_waiting(_PHOTOS_A_CORE * cores())
        if not photos:
            return
        self._recall(photos[0])
        done = []
        for photo, files, check in in_parallel(self._check, photos):
            if check:
                first = self._repeats.find(check.held_object, check.impression)
                self._repeats.note(first or photo.number, check.held_object, check.impression)
                photo = photo._replace(repeats=first)
            done.append((photo, files))
        self._donations.put_checked(done)
        self._last = photos[-1].donation, photos[-1].number

    def _recall(self, next_photo: Photo) -> None:
        """After a restart, or a turn of another donation, learn the earlier photos again."""
        if self._last[0] == next_photo.donation and self._last[1] < next_photo.number:
            return
        self._repeats = Repeats(MOST_PHOTOS)
        for photo in self._donations.photos(next_photo.donation):
            if photo.number >= next_photo.number or photo.error:
                continue
            first = photo.repeats or photo.number
            if photo.verdict == "held":
                for item in self._collection.items([photo.item]):
                    self._repeats.note(first, item.object.id, None)
                continue
            with suppress(FileNotFoundError, ValueError):  # A power cut may have left it short.
                features = self._donations.file(photo.donation, photo.number, "features").read_bytes()
                self._repeats.note(first, "", Impression.from_bytes(features))

    def _check(self, photo: Photo) -> _Result:
        failed = photo._replace(verdict="unknown", item="", repeats=None, differences="[]")
        if photo.attempts >= _MOST_ATTEMPTS:
            return _Result(failed._replace(error="checking it crashed the worker"), {})
        source = self._donations.file(photo.donation, photo.number, "preview" if photo.width else "upload")
        try:
            picture = read_picture(source.read_bytes(), max_bytes=UPLOAD_DECODE_BYTES)
        except ImageError as error:
            return _Result(failed._replace(error=str(error)), {})
        except FileNotFoundError:
            return _Result(failed._replace(error="its file is gone"), {})

        check = self._collection.read(lambda view: check_photo(view, _quickest_query(view), picture))
        files: dict[PhotoFile, bytes] = {}
        if not photo.width:
            files["thumbnail"], files["preview"] = render_previews(picture)
            photo = photo._replace(width=picture.width, height=picture.height)
        if check.impression:
            files["features"] = check.impression.to_bytes()
        item = check.match.id if check.match else ""
        photo = photo._replace(
            verdict=check.verdict, item=item, error="", differences=json.dumps(check.differences)
        )
        return _Result(photo, files, check)
