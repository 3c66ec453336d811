"""Donations: their lists in the staff's database, and their photos in a folder each."""

import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import xxhash

from litfass.errors import NotFoundError
from litfass.store.database import Database
from litfass.store.staff.folder import FOLDER, staff_database, writing_staff_files

MOST_PHOTOS = 500

Choice: TypeAlias = Literal["", "keep", "decline"]
# The upload is kept until it has been checked. The features are what repeats are recognised by.
PhotoFile: TypeAlias = Literal["upload", "preview", "thumbnail", "features"]


class Donation(NamedTuple):
    number: int
    name: str
    who: str
    made: str
    photos: int
    waiting: int
    undecided: int


class Photo(NamedTuple):
    number: int
    donation: int
    name: str
    attempts: int
    verdict: str  # Empty while it waits.
    item: str  # The id of the held picture.
    differences: str  # A variant's outlines on that picture, as JSON.
    repeats: int | None  # The number of an earlier photo of the same poster.
    error: str
    width: int  # 0 if it has no preview.
    height: int
    choice: Choice
    note: str
    who: str
    decided: str


_PHOTO = "photo, " + ", ".join(Photo._fields[1:])


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class Donations:
    def __init__(self, store: Path) -> None:
        self._store = store

    def _folder(self, donation: int) -> Path:
        return self._store / FOLDER / "donations" / str(donation)

    def file(self, donation: int, photo: int, kind: PhotoFile) -> Path:
        return self._folder(donation) / f"{photo}.{kind}"

    def create(self, name: str, who: str) -> int:
        with staff_database(self._store, writable=True) as db, writing_staff_files(self._store):
            query = "INSERT INTO donations (name, who, made) VALUES (?, ?, ?)"
            number = int(db.execute(query, (name, who, _now())).lastrowid or 0)
            self._folder(number).mkdir(parents=True, exist_ok=True)
        return number

    def listed(self, number: int | None = None) -> list[Donation]:
        """The newest comes first."""
        with staff_database(self._store) as db:
            found = db.execute(
                "SELECT donation, donations.name, donations.who, made, count(photo), "
                "count(CASE WHEN verdict = '' THEN 1 END), count(CASE WHEN choice = '' THEN 1 END) "
                "FROM donations LEFT JOIN photos USING (donation) WHERE ?1 IS NULL OR donation = ?1 "
                "GROUP BY donation ORDER BY donation DESC",
                (number,),
            )
            return list(map(Donation._make, found))

    def get(self, number: int) -> Donation:
        if found := self.listed(number):
            return found[0]
        raise _gone()

    def delete(self, number: int) -> None:
        """The photos go first: a kill in between leaves a list that can be deleted again."""
        with staff_database(self._store, writable=True) as db, writing_staff_files(self._store):
            with suppress(FileNotFoundError):
                shutil.rmtree(self._folder(number))
            for table in ("photos", "donations"):
                db.execute(f"DELETE FROM {table} WHERE donation = ?", (number,))

    def add_photos(self, donation: int, uploads: Sequence[tuple[str, bytes]]) -> list[str]:
        """Each is a name and a file's bytes. One that the donation has already is passed over.

        Returns the names of those for which it has no room.
        """
        with staff_database(self._store, writable=True) as db, writing_staff_files(self._store):
            if not db.execute("SELECT 1 FROM donations WHERE donation = ?", (donation,)).fetchall():
                raise _gone()
            (count,) = db.execute("SELECT count(*) FROM photos WHERE donation = ?", (donation,)).fetchone()
            left_out = []
            for name, content in uploads:
                key = donation, name, xxhash.xxh3_128_hexdigest(content)
                if _photos(db, "(donation, name, digest) = (?, ?, ?)", *key):
                    continue
                if count >= MOST_PHOTOS:
                    left_out.append(name)
                    continue
                inserted = db.execute("INSERT INTO photos (donation, name, digest) VALUES (?, ?, ?)", key)
                self.file(donation, int(inserted.lastrowid or 0), "upload").write_bytes(content)
                count += 1
        return left_out

    def photos(self, donation: int) -> list[Photo]:
        with staff_database(self._store) as db:
            return _photos(db, "donation = ? ORDER BY photo", donation)

    def decide(self, donation: int, photo: int, decide: Callable[[Photo], Photo]) -> None:
        """`decide` gets the photo as it is now, and gives it its choice, note and who."""
        with staff_database(self._store, writable=True) as db:
            found = _photos(db, "donation = ? AND photo = ?", donation, photo)
            if not found:
                raise _gone()
            db.execute(
                "UPDATE photos SET choice = :choice, note = :note, who = :who, decided = :decided WHERE photo = :number",
                decide(found[0])._replace(decided=_now())._asdict(),
            )

    def check_again(self, donation: int) -> None:
        with staff_database(self._store, writable=True) as db:
            query = (
                "UPDATE photos SET verdict = '', attempts = 0 WHERE donation = ? AND (width OR error = '')"
            )
            db.execute(query, (donation,))

    def has_waiting(self) -> bool:
        with staff_database(self._store) as db:
            return bool(_photos(db, "verdict = '' LIMIT 1"))

    def take_waiting(self, count: int) -> list[Photo]:
        """The next photos of one donation, counted as attempted. One that has been attempted before comes alone."""
        with staff_database(self._store, writable=True) as db:
            photos = _photos(db, "verdict = '' ORDER BY photo LIMIT ?", count)
            if photos and photos[0].attempts:
                photos = photos[:1]
            photos = [photo for photo in photos if photo.donation == photos[0].donation]
            query = "UPDATE photos SET attempts = attempts + 1 WHERE photo = ?"
            db.executemany(query, [(photo.number,) for photo in photos])
        return photos

    def put_checked(self, checked: Sequence[tuple[Photo, dict[PhotoFile, bytes]]]) -> None:
        """Store the results, with the files that take each upload's place."""
        with staff_database(self._store, writable=True) as db, writing_staff_files(self._store):
            for photo, files in checked:
                changed = db.execute(
                    "UPDATE photos SET verdict = :verdict, item = :item, differences = :differences, "
                    "repeats = :repeats, error = :error, width = :width, height = :height WHERE photo = :number",
                    photo._asdict(),
                )
                for kind, content in files.items() if changed.rowcount else ():
                    self.file(photo.donation, photo.number, kind).write_bytes(content)
        for photo, _ in checked:
            self.file(photo.donation, photo.number, "upload").unlink(missing_ok=True)


def _photos(db: Database, condition: str, *parameters: object) -> list[Photo]:
    return list(map(Photo._make, db.execute(f"SELECT {_PHOTO} FROM photos WHERE {condition}", parameters)))


def _gone() -> NotFoundError:
    return NotFoundError("there is no such donation or photo: it may have been deleted")
