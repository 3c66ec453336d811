"""Add, move and retire items. An item is one content of one file's page, and its pixels never change."""

from collections.abc import Callable, Iterable

from litfass.catalogue.names import printable, sheet_of
from litfass.store.database import Database, listed
from litfass.store.files import FileState, NewFile
from litfass.store.identity import Identity, choose_identity, first_twin, fresh_id
from litfass.store.linking import copy_links
from litfass.store.names import add_names, keys_of, remove_names
from litfass.store.versions import Version, Versions


class Items:
    """Changes items inside a transaction, and notes what has to be derived again."""

    def __init__(
        self, db: Database, group: str, generation: int, look_alike: Callable[[int, int], bool]
    ) -> None:
        self.versions = Versions(db, group, look_alike)
        self.keys: set[str] = set()  # That find other files now.
        self.records = self.versions.records
        self.pictures = self.versions.pictures
        self.retired: list[int] = []
        self.outdated: set[int] = set()  # Files whose new content the run has yet to add.
        self._db = db
        self._generation = generation

    @property
    def group(self) -> str:
        return self.versions.group

    def regroup(self, group: str) -> None:
        """Follow another --group."""
        self.versions.group = group
        self.name_all()
        self.versions.part_all()
        self.versions.join_all()

    def add(self, file: NewFile, serial: int, row: int, *, unchecked: bool) -> None:
        """Add a file's pages, with serials and rows from these on."""
        earlier = self._pages_of(file.replaces) if file.replaces is not None else []
        self._retire(earlier)
        self.outdated.discard(earlier[0] if earlier else -1)
        for offset, (width, height, *_) in enumerate(file.pages):
            page = offset + 1 if len(file.pages) > 1 else 0
            replaces = earlier[offset] if offset < len(earlier) else None
            identity = choose_identity(self._db, file.state, page, serial + offset, replaces)
            identity = self._unless_diverged(identity, file.state, page, serial + offset)
            self._db.execute(
                "INSERT INTO items (serial, row, id, picture, twin, page, width, height, unchecked, generation, "
                "source, path, size, version, digest, pages) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *(
                        serial + offset,
                        row + offset,
                        *identity,
                        first_twin(self._db, file.state.digest, page),
                    ),
                    *(
                        page,
                        width,
                        height,
                        unchecked,
                        self._generation,
                        *file.state._replace(pages=len(file.pages)),
                    ),
                ),
            )
            self._name(serial + offset)
            self.versions.join(serial + offset)
        if len(earlier) > 1:
            self.versions.follow_pages(earlier, range(serial, serial + len(file.pages)))

    def relocate(self, first: int, file: FileState) -> None:
        """Record that a file was renamed, touched or had its pages counted."""
        for serial in self._pages_of(first):
            (old,) = self._db.execute("SELECT source, path FROM items WHERE serial = ?", (serial,))
            is_renamed = old != file[:2]
            if is_renamed:
                self._unname(serial)
            self._db.execute(
                "UPDATE items SET source = ?, path = ?, size = ?, version = ?, digest = ?, pages = ?, generation = ? "
                "WHERE serial = ?",
                (*file, self._generation, serial),
            )
            if is_renamed:
                self._name(serial)

    def mark_canvases_changed(self, serials: Iterable[int]) -> None:
        """Have the next harvest fetch these items again, if they are canvases."""
        self._db.executemany(
            "UPDATE items SET version = -1 WHERE serial = ? AND size = 0 AND version != -1",
            ((one,) for one in serials),
        )

    def retire(self, first: int) -> None:
        self._retire(self._pages_of(first))

    def name_all(self) -> None:
        """Build the index of names anew, and find each item's sheet."""
        found = self._db.execute("SELECT serial, source, path, page, sheet, retired FROM items").fetchall()
        self._db.execute("DELETE FROM names")
        self._db.executemany(
            "INSERT INTO names (key, fit, serial) VALUES (?, ?, ?)",
            (
                (key, fit, serial)
                for serial, _, path, _, _, retired in found
                for key, fit in keys_of(path, self.group, retired=retired)
            ),
        )
        for serial, source, path, page, old, retired in found:
            sheet = (
                None if retired else sheet_of(printable(path), source, has_pages=page > 0, group=self.group)
            )
            if sheet != old:
                self._db.execute("UPDATE items SET sheet = ? WHERE serial = ?", (sheet, serial))

    def choose_masters(self) -> None:
        """Of a picture's files, the largest stands for it, and the others are derivatives."""
        self._db.execute(
            "UPDATE items SET derivative = NOT derivative, generation = ?2 "
            "WHERE picture IN (SELECT value FROM json_each(?1)) AND NOT retired AND derivative = (serial = ("
            "SELECT serial FROM items AS file WHERE file.picture = items.picture AND NOT file.retired "
            "ORDER BY file.width * file.height DESC, file.size DESC, file.serial LIMIT 1))",
            (*listed(self.pictures), self._generation),
        )

    def _unless_diverged(self, identity: Identity, file: FileState, page: int, serial: int) -> Identity:
        """A new content that doesn't fit its picture's other files is a picture of its own."""
        own = Version(serial, identity.picture, file.source, file.path, page, file.digest)
        others = [
            other
            for other in self.versions.of_picture(identity.picture)
            if other.serial - max(0, other.page - 1) not in self.outdated
        ]
        if not others or any(self.versions.are_one_picture(own, other) for other in others):
            return identity
        self.records.update(copy_links(self._db, identity.picture, serial))
        return Identity(fresh_id(self._db, file, page), serial)

    def _pages_of(self, first: int) -> list[int]:
        (pages,) = self._db.execute("SELECT pages FROM items WHERE serial = ?", (first,)).fetchone()
        return list(range(first, first + max(1, pages)))

    def _retire(self, serials: list[int]) -> None:
        for serial in serials:
            path = self._unname(serial)
            self._db.execute(
                "UPDATE items SET retired = 1, unchecked = 0, sheet = NULL, generation = ? WHERE serial = ?",
                (self._generation, serial),
            )
            self._db.executemany(
                "INSERT OR IGNORE INTO names (key, fit, serial) VALUES (?, ?, ?)",
                [(*key, serial) for key in keys_of(path, self.group, retired=True)],
            )
        self.retired += serials

    def _name(self, serial: int) -> None:
        source, path, page, picture = self._db.execute(
            "SELECT source, path, page, picture FROM items WHERE serial = ?", (serial,)
        ).fetchone()
        keys = keys_of(path, self.group, retired=False)
        add_names(self._db, serial, keys)
        sheet = sheet_of(printable(path), source, has_pages=page > 0, group=self.group)
        self._db.execute("UPDATE items SET sheet = ?1 WHERE serial = ?2 AND sheet IS NOT ?1", (sheet, serial))
        self.keys.update(key for key, _ in keys)
        self.pictures.add(picture)

    def _unname(self, serial: int) -> bytes:
        path, sheet, picture = self._db.execute(
            "SELECT path, sheet, picture FROM items WHERE serial = ?", (serial,)
        ).fetchone()
        keys = keys_of(path, self.group, retired=False)
        remove_names(self._db, serial, keys)
        self.keys.update(key for key, _ in keys)
        self.pictures.add(picture)
        # Any one other picture of the sheet is enough to have the whole sheet derived again.
        query = "SELECT picture FROM items WHERE sheet = ? AND serial != ? LIMIT 1"
        self.pictures.update(mate for (mate,) in self._db.execute(query, (sheet, serial)))
        return bytes(path)
