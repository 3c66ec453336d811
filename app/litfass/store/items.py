"""Add, move and retire items. An item is one content of one file's page, and its pixels never change."""

from collections.abc import Callable, Iterable

from litfass.catalogue.names import FileName, Fit, printable, sheet_of
from litfass.store.database import Database, listed
from litfass.store.files import FileState, NewFile
from litfass.store.identity import Identity, choose_identity, first_twin, fresh_id
from litfass.store.linking import copy_links
from litfass.store.names import add_names, keys_of, remove_names


class Items:
    """Changes items inside a transaction, and notes what has to be derived again."""

    def __init__(
        self, db: Database, group: str, generation: int, look_alike: Callable[[int, int], bool]
    ) -> None:
        self.group = group
        self.keys: set[str] = set()  # That find other files now.
        self.records: set[int] = set()
        self.pictures: set[int] = set()
        self.retired: list[int] = []
        self.outdated: set[int] = set()  # Files whose new content the run has yet to add.
        self._db = db
        self._generation = generation
        self._look_alike = look_alike

    def add(self, file: NewFile, serial: int, row: int, *, unchecked: bool) -> None:
        """Add a file's pages, with serials and rows from these on."""
        earlier = self._pages_of(file.replaces) if file.replaces is not None else []
        self._retire(earlier)
        self.outdated.discard(earlier[0] if earlier else -1)
        for offset, (width, height, _) in enumerate(file.pages):
            page = offset + 1 if len(file.pages) > 1 else 0
            replaces = earlier[offset] if offset < len(earlier) else None
            identity = choose_identity(self._db, file.state, page, serial + offset, replaces)
            identity = self._unless_diverged(identity, file.state, serial + offset)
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
            self.join_namesakes(serial + offset)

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

    def namesakes(self, serial: int) -> list[tuple[int, int, bool]]:
        """The other pictures' files of this item's name: serial, picture, and whether it is the same file."""
        path, page, picture, digest = self._db.execute(
            "SELECT path, page, picture, digest FROM items WHERE serial = ?", (serial,)
        ).fetchone()
        return self._db.execute(
            "SELECT serial, picture, digest = ? FROM names JOIN items USING (serial) "
            "WHERE key = ? AND fit = ? AND picture != ? AND max(page, 1) = ?",
            (digest, f"/{FileName.of(printable(path)).place}", int(Fit.FILE), picture, max(page, 1)),
        ).fetchall()

    def join_namesakes(self, serial: int, may_join: Callable[[int, int], bool] = lambda *_: True) -> None:
        """A master and its derivatives, which share a name and look alike, become one picture: the oldest."""
        for other, picture, is_identical in self.namesakes(serial):
            if may_join(serial, other) and (is_identical or self._look_alike(serial, other)):
                (own,) = self._db.execute("SELECT picture FROM items WHERE serial = ?", (serial,)).fetchone()
                older, newer = sorted((own, picture))
                self._db.execute("UPDATE items SET picture = ? WHERE picture = ?", (older, newer))
                self.records |= copy_links(self._db, newer, older)
                self._db.execute("DELETE FROM links WHERE picture = ?", (newer,))
                self._db.execute("UPDATE restrictions SET picture = ? WHERE picture = ?", (older, newer))
                self.pictures |= {older, newer}
                break

    def choose_masters(self) -> None:
        """Of a picture's files, the largest stands for it, and the others are derivatives."""
        self._db.execute(
            "UPDATE items SET derivative = NOT derivative, generation = ?2 "
            "WHERE picture IN (SELECT value FROM json_each(?1)) AND NOT retired AND derivative = (serial = ("
            "SELECT serial FROM items AS file WHERE file.picture = items.picture AND NOT file.retired "
            "ORDER BY file.width * file.height DESC, file.size DESC, file.serial LIMIT 1))",
            (*listed(self.pictures), self._generation),
        )

    def _unless_diverged(self, identity: Identity, file: FileState, serial: int) -> Identity:
        """A file that no longer looks like its picture's other files is a picture of its own."""
        found = self._db.execute(
            "SELECT serial, serial - max(page, 1) + 1, digest FROM items WHERE picture = ? AND NOT retired",
            (identity.picture,),
        )
        others = [(other, digest) for other, first, digest in found if first not in self.outdated]
        if not others or any(
            digest == file.digest or self._look_alike(serial, other) for other, digest in others
        ):
            return identity
        self.records |= copy_links(self._db, identity.picture, serial)
        return Identity(fresh_id(self._db, file, 0), serial)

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
