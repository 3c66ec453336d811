"""Give the current items consecutive rows, in new files that one commit puts in the old ones' place."""

import numpy as np

from litfass.store import matrix, state
from litfass.store.rewriting import MatrixCopy, copy_matrix
from litfass.store.state import IndexPart, MatrixRecord
from litfass.store.writer import StoreWriter


class Compaction:
    def __init__(self, writer: StoreWriter) -> None:
        self.writer = writer
        self._snapshot = writer.snapshot()
        self._kept = np.flatnonzero(self._snapshot.layout.current)
        self._copies: dict[str, MatrixCopy] = {}
        self._parts: dict[str, list[IndexPart]] = {}
        self.reclaimed_rows = self._snapshot.rows - len(self._kept)

    def copy_matrix(self, old: MatrixRecord) -> None:
        self._copies[old.fingerprint] = copy_matrix(self._snapshot, old, self._kept[self._kept < old.rows])

    def copied(self, old: MatrixRecord) -> tuple[MatrixRecord, matrix.Matrix]:
        record = self._copies[old.fingerprint].record
        return record, matrix.map_matrix(self.writer.path, record)

    def add_part(self, record: MatrixRecord, part: IndexPart) -> None:
        self._parts.setdefault(record.fingerprint, []).append(part)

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
                copy.commit(change)
                change.put_parts(copy.record, 0, self._parts.get(fingerprint, []))
        self.writer.tidy()
