"""Write matrices anew, in files that one commit puts in the old ones' place. So no committed row ever changes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from litfass.arrays import Rows
from litfass.errors import StoreError
from litfass.store import matrix, state
from litfass.store.change import Change
from litfass.store.checksums import intact_rows
from litfass.store.database import writing_files
from litfass.store.queries import read_checksums
from litfass.store.snapshot import Snapshot
from litfass.store.state import MatrixRecord, matrix_file

_COPIED_AT_ONCE = 4096


@dataclass
class MatrixCopy:
    record: MatrixRecord
    checksums: list[tuple[int, bytes]] = field(default_factory=list)

    def commit(self, change: Change) -> None:
        fingerprint = self.record.fingerprint
        change.db.execute(
            "UPDATE matrices SET file = ? WHERE fingerprint = ?", (self.record.file, fingerprint)
        )
        change.db.execute("DELETE FROM checksums WHERE fingerprint = ?", (fingerprint,))
        for stop, checksum in self.checksums:
            state.write_checksum(change.db, fingerprint, stop, checksum)


def copy_matrix(
    snapshot: Snapshot, old: MatrixRecord, kept: Rows, replaced: Mapping[int, matrix.Matrix] | None = None
) -> MatrixCopy:
    """Copy the `kept` rows, with other values for the `replaced` ones."""
    store = snapshot.path
    # New checksums would hide any damage.
    if intact_rows(store, old, read_checksums(snapshot, old)) < old.rows:
        raise StoreError(f"the matrix of {old.name} is damaged: run `litfass verify` first")

    file = matrix_file(old.name, old.fingerprint, f"-{snapshot.generation}")
    copy = MatrixCopy(replace(old, file=file, rows=0, parts=()))
    for start in range(0, len(kept), _COPIED_AT_ONCE):
        some = kept[start : start + _COPIED_AT_ONCE]
        rows = snapshot.matrix(old)[some]
        for position, row in enumerate(some.tolist()):
            if replaced and row in replaced:
                rows[position] = replaced[row]
        with writing_files(store):
            checksum = matrix.append_rows(store, copy.record, rows)
        copy.record = replace(copy.record, rows=start + len(rows))
        copy.checksums.append((copy.record.rows, checksum))
    return copy
