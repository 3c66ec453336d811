"""Give the current items consecutive rows, in new files that one commit puts in the old ones' place."""

from dataclasses import dataclass, field, replace

import numpy as np

from litfass.errors import StoreError
from litfass.store import matrix, state
from litfass.store.checksums import intact_rows
from litfass.store.database import writing_files
from litfass.store.queries import read_checksums
from litfass.store.state import IndexPart, MatrixRecord, matrix_file
from litfass.store.writer import StoreWriter

_COPIED_AT_ONCE = 4096


@dataclass
class _Copy:
    record: MatrixRecord
    checksums: list[tuple[int, bytes]] = field(default_factory=list)
    parts: list[IndexPart] = field(default_factory=list)


class Compaction:
    def __init__(self, writer: StoreWriter) -> None:
        self.writer = writer
        self._snapshot = writer.snapshot()
        self._kept = np.flatnonzero(self._snapshot.layout.current)
        self._copies: dict[str, _Copy] = {}
        self.reclaimed_rows = self._snapshot.rows - len(self._kept)

    def copy_matrix(self, old: MatrixRecord) -> None:
        store = self.writer.path
        # New checksums would hide any damage.
        if intact_rows(store, old, read_checksums(self._snapshot, old)) < old.rows:
            raise StoreError(f"the matrix of {old.name} is damaged: run `litfass verify` first")
        file = matrix_file(old.name, old.fingerprint, f"-{self._snapshot.generation}")
        copy = self._copies[old.fingerprint] = _Copy(replace(old, file=file, rows=0, parts=()))
        kept = self._kept[self._kept < old.rows]
        for start in range(0, len(kept), _COPIED_AT_ONCE):
            rows = self._snapshot.matrix(old)[kept[start : start + _COPIED_AT_ONCE]]
            with writing_files(store):
                checksum = matrix.append_rows(store, copy.record, rows)
            copy.record = replace(copy.record, rows=start + len(rows))
            copy.checksums.append((copy.record.rows, checksum))

    def copied(self, old: MatrixRecord) -> tuple[MatrixRecord, matrix.Matrix]:
        record = self._copies[old.fingerprint].record
        return record, matrix.map_matrix(self.writer.path, record)

    def add_part(self, record: MatrixRecord, part: IndexPart) -> None:
        self._copies[record.fingerprint].parts.append(part)

    def commit(self) -> None:
        """Retired items keep their ids, names and restrictions. They only lose their rows and cards."""
        serials = self._snapshot.layout.serials[self._kept].tolist()
        with self.writer.change() as change:
            db = change.db
            db.execute("UPDATE items SET row = NULL WHERE retired AND row IS NOT NULL")
            db.executemany("UPDATE items SET row = ?1 WHERE serial = ?2 AND row != ?1", enumerate(serials))
            state.write_value(db, "rows", len(serials))
            gone = (
                "SELECT picture FROM cards WHERE picture NOT IN (SELECT picture FROM items WHERE NOT retired)"
            )
            db.execute(f"DELETE FROM words WHERE rowid IN ({gone})")
            db.execute(f"DELETE FROM cards WHERE picture IN ({gone})")
            for derivation, rows in self._snapshot.state.progress.items():
                change.put_progress(derivation, int(np.searchsorted(self._kept, rows)))
            for fingerprint, copy in self._copies.items():
                db.execute(
                    "UPDATE matrices SET file = ? WHERE fingerprint = ?", (copy.record.file, fingerprint)
                )
                db.execute("DELETE FROM checksums WHERE fingerprint = ?", (fingerprint,))
                for stop, checksum in copy.checksums:
                    state.write_checksum(db, fingerprint, stop, checksum)
                change.put_parts(copy.record, 0, copy.parts)
        self.writer.tidy()
