"""A master and its derivatives are one picture. Join such files, and part those that prove to be two."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from litfass.catalogue.names import NO_GROUPING, FileName, Fit, is_master_of, printable
from litfass.catalogue.records import Statement, contradict
from litfass.store.database import Database, listed
from litfass.store.linking import copy_links
from litfass.store.names import keys_of
from litfass.store.records import decode

_COLUMNS = "serial, picture, source, items.path, page, digest"


class Version(NamedTuple):
    """One of a picture's files."""

    serial: int
    picture: int
    source: int
    path: bytes
    page: int
    digest: bytes


class Versions:
    """Works inside a transaction, and adds to `records` and `pictures` what has to be derived again."""

    def __init__(self, db: Database, group: str, look_alike: Callable[[int, int], bool]) -> None:
        self.group = group
        self.records: set[int] = set()
        self.pictures: set[int] = set()
        self._db = db
        self._look_alike = look_alike

    def of_picture(self, picture: int) -> list[Version]:
        found = self._db.execute(
            f"SELECT {_COLUMNS} FROM items WHERE picture = ? AND NOT retired", (picture,)
        )
        return list(map(Version._make, found))

    def are_one_picture(self, one: Version, other: Version) -> bool:
        """Names alone only settle it for a master and a derivative, which may well be cropped or retouched."""
        if self.group == NO_GROUPING and one.source == other.source:
            return False
        if self._are_described_apart(one, other):
            return False
        first, second = (FileName.of(printable(version.path)) for version in (one, other))
        by_name = one.source == other.source and (is_master_of(first, second) or is_master_of(second, first))
        return by_name or one.digest == other.digest or self._look_alike(one.serial, other.serial)

    def join(self, serial: int) -> None:
        """Make an item one picture with a file of its name, if they are one. The older picture's id stays."""
        own = Version._make(
            self._db.execute(f"SELECT {_COLUMNS} FROM items WHERE serial = ?", (serial,)).fetchone()
        )
        namesakes = self._db.execute(
            f"SELECT {_COLUMNS} FROM names JOIN items USING (serial) "
            "WHERE key = ? AND fit = ? AND picture != ? AND max(page, 1) = ?",
            (f"/{FileName.of(printable(own.path)).place}", int(Fit.FILE), own.picture, max(own.page, 1)),
        )
        picture = own.picture
        for other in map(Version._make, namesakes.fetchall()):
            if other.picture != picture and self.are_one_picture(own, other):
                picture, newer = sorted((picture, other.picture))
                self._db.execute("UPDATE items SET picture = ? WHERE picture = ?", (picture, newer))
                self._db.execute("UPDATE restrictions SET picture = ? WHERE picture = ?", (picture, newer))
                self.records.update(copy_links(self._db, newer, picture))
                self._db.execute("DELETE FROM links WHERE picture = ?", (newer,))
                self.pictures.update({picture, newer})

    def follow_pages(self, old: Sequence[int], new: Sequence[int]) -> None:
        """A file has been replaced. A page that a row restricts by its number may have another number now."""
        query = (
            "SELECT serial FROM json_each(?) JOIN items ON serial = value JOIN links USING (picture) "
            "JOIN records USING (record) WHERE fit = ? AND restricts"
        )
        restricted = {serial for (serial,) in self._db.execute(query, (*listed(old), int(Fit.PAGE)))}
        in_place = dict(zip(old, new, strict=False))
        free = set(new) - {in_place.get(serial) for serial in restricted}
        for serial in restricted:
            if not (serial in in_place and self._look_alike(serial, in_place[serial])):
                moved = [(other, serial) for other in free if self._look_alike(serial, other)]
                self._db.executemany("INSERT OR IGNORE INTO copies (serial, other) VALUES (?, ?)", moved)

    def join_all(self) -> None:
        shared = self._db.execute(
            f"SELECT group_concat(serial) FROM names WHERE fit = {Fit.FILE:d} AND key >= '/' AND key < '0' "
            "GROUP BY key HAVING count(*) > 1"
        )
        for (serials,) in shared.fetchall():
            for serial in sorted(map(int, serials.split(",")))[1:]:
                self.join(serial)

    def part_contested(self, pictures: Iterable[int]) -> bool:
        """Part the files of those pictures that turn out to have a different row each. Says if there were any."""
        found = self._db.execute(
            "SELECT DISTINCT picture FROM items WHERE picture != serial AND NOT retired AND picture IN "
            "(SELECT picture FROM json_each(?) JOIN links ON picture = value AND fit = ? GROUP BY 1 HAVING count(*) > 1)",
            (*listed(pictures), int(Fit.FILE)),
        )
        contested = [
            picture
            for (picture,) in found.fetchall()
            if any(self._are_described_apart(*pair) for pair in combinations(self.of_picture(picture), 2))
        ]
        self._part(contested)
        return bool(contested)

    def part_all(self) -> None:
        found = self._db.execute("SELECT DISTINCT picture FROM items WHERE derivative AND NOT retired")
        self._part([picture for (picture,) in found.fetchall()])

    def _part(self, pictures: list[int]) -> None:
        """Each file gets back the picture of its own id, with all the links, and then joins those it still may."""
        for picture in pictures:
            serials = [version.serial for version in self.of_picture(picture)]
            query = "SELECT id, min(serial) FROM items WHERE picture = ? GROUP BY id HAVING NOT min(retired)"
            for item_id, first in self._db.execute(query, (picture,)).fetchall():
                self._db.execute("UPDATE items SET picture = ? WHERE id = ?", (first, item_id))
                self.records.update(copy_links(self._db, picture, first))
                self.pictures.update({picture, first})
            for serial in serials:
                self.join(serial)

    def _are_described_apart(self, one: Version, other: Version) -> bool:
        rows = [self._own_rows(version, rival) for version, rival in ((one, other), (other, one))]
        return any(
            contradict(first, second)
            for origin, first in rows[0]
            for same, second in rows[1]
            if origin == same
        )

    def _own_rows(self, version: Version, rival: Version) -> list[tuple[int, Statement]]:
        """The rows, with their origins, that spell out this file's name in a way that can't mean the rival."""
        keys = {key for key, fit in keys_of(version.path, self.group, retired=False) if fit == Fit.FILE}
        found = self._db.execute(
            "SELECT origin, statement FROM records WHERE record IN (SELECT record FROM json_each(?) JOIN sought "
            "ON sought.key = value UNION SELECT record FROM links WHERE picture = ?)",
            (*listed(keys), version.picture),
        )
        path = printable(version.path)
        other = FileName.of(printable(rival.path))

        def is_its_own(name: str) -> bool:
            typed = FileName.of(name)
            return name == path != printable(rival.path) or (
                typed.spells(FileName.of(path)) and not typed.spells(other)
            )

        rows = ((origin, decode(statement)) for origin, statement in found)
        return [(origin, row) for origin, row in rows if any(map(is_its_own, row.names))]
