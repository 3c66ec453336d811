"""The only code that changes a store's items. Files are synced first, and one commit then makes them count."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cached_property, partial
from pathlib import Path

from litfass.catalogue.decisions import Decision
from litfass.catalogue.records import Origin, Statement
from litfass.store import matrix, records, state
from litfass.store.change import Change
from litfass.store.checksums import write_folder_checksum
from litfass.store.database import Database, connect, named_failures, transaction, writing_files
from litfass.store.decisions import load_log
from litfass.store.files import FileState, NewFile, read_files
from litfass.store.likeness import look_alike
from litfass.store.matrix import Matrix
from litfass.store.names import ComingFiles, StoredNames, keys_of, restricted_keys
from litfass.store.opening import make_current, writer_lock
from litfass.store.previews import Previews
from litfass.store.reader import StoreReader
from litfass.store.schema import CATALOGUE_FILE
from litfass.store.snapshot import Snapshot
from litfass.store.state import Backlog, IndexPart, MatrixRecord


class StoreWriter:
    def __init__(self, path: Path, db: Database, previews: Previews) -> None:
        self.path = path
        self.previews = previews
        self.coming = ComingFiles()
        self.outdated: set[int] = set()  # Files whose new content the run has yet to add.
        self._db = db
        self._file = path / CATALOGUE_FILE
        with self._reading():
            self.state = state.read_state(db)

    @classmethod
    @contextmanager
    def open(cls, path: Path) -> Iterator["StoreWriter"]:
        """Take the store's lock, creating the store if need be, and clear up after any crash."""
        with writer_lock(path):
            make_current(path)
            with (
                closing(connect(path / CATALOGUE_FILE, "write")) as db,
                closing(Previews(path, writable=True)) as previews,
            ):
                writer = cls(path, db, previews)
                writer.tidy()
                yield writer

    @cached_property
    def _reader(self) -> StoreReader:
        return StoreReader(self.path)

    def snapshot(self) -> Snapshot:
        """The last commit, as a reader sees it. It may be used on any thread."""
        return self._reader.snapshot()

    @contextmanager
    def _reading(self) -> Iterator[Database]:
        with named_failures(self._file):
            yield self._db

    @contextmanager
    def change(self, *, rehearse: bool = False) -> Iterator[Change]:
        """One commit, which readers see whole or not at all. A rehearsal is rolled back instead."""
        with transaction(self._db, self._file, "BEGIN IMMEDIATE") as db:
            change = Change(db, self.state, self.coming, partial(look_alike, self.previews))
            change.items.outdated = self.outdated
            yield change
            if rehearse:
                db.rollback()
                return
            change.derive()
            if change.has_written:
                state.write_commit(db, change.generation)
            after = state.read_state(db)
        self.state = after
        if change.items.retired:
            self.previews.delete(change.items.retired)

    def files(self, sources: Iterable[int]) -> dict[int, FileState]:
        with self._reading() as db:
            return read_files(db, sources)

    def next_source_number(self) -> int:
        with self._reading() as db:
            return state.next_source_number(db)

    def origins(self) -> list[Origin]:
        with self._reading() as db:
            return list(records.read_origins(db).values())

    def statements(self, origin: Origin) -> Iterator[Statement]:
        with self._reading() as db:
            yield from records.statements(db, origin.number)

    def statement_named(self, origin: Origin, name: str) -> Statement | None:
        with self._reading() as db:
            return records.statement_named(db, origin.number, name)

    def how_matched(self, origin: int) -> records.Matched:
        with self._reading() as db:
            return records.how_matched(db, origin)

    def name_test(self, coming: ComingFiles) -> Callable[[str], bool]:
        """A test of whether a cell names a picture that the store has, or is about to get."""
        return StoredNames(self._db, self.state.configuration.policy.group, coming).names_picture

    def _has_restrictions(self, decisions: Sequence[Decision]) -> bool:
        """Whether any record or decision may restrict, even a picture that is still to come."""
        with self._reading() as db:
            by_record = db.execute("SELECT 1 FROM records WHERE restricts LIMIT 1").fetchall()
        return bool(by_record) or any(decision.level for decision in decisions)

    def sought_by_restrictions(self, paths: Sequence[bytes]) -> set[bytes]:
        """Those of these paths that a restricting record or decision may mean."""
        decisions = load_log(self.path).standing().decisions
        if not self._has_restrictions(decisions):
            return set()
        group = self.state.configuration.policy.group
        decided = {f"/{place}" for decision in decisions for place in decision.subject.places}
        keys = ((path, {key for key, _ in keys_of(path, group, retired=False)}) for path in paths)
        with self._reading() as db:
            return {path for path, own in keys if own & decided or restricted_keys(db, own)}

    def append(
        self,
        files: Sequence[NewFile],
        vectors: Mapping[str, Matrix],
        *,
        unchecked: bool = False,
        backlogs: Mapping[int, Backlog] | None = None,
    ) -> None:
        """Add files, and rows to the matrices with these fingerprints. Without files, matrices catch up."""
        growing = [record for record in self.state.matrices if record.fingerprint in vectors]
        with writing_files(self.path):
            checksums = [
                matrix.append_rows(self.path, record, vectors[record.fingerprint]) for record in growing
            ]
        if pages := [page for file in files for page in file.pages]:
            self.previews.write(
                (serial, *page.previews) for serial, page in enumerate(pages, self.state.serials)
            )
        with self.change() as change:
            change.add_files(files, unchecked=unchecked)
            change.put_backlogs(backlogs or {})
            for record, checksum in zip(growing, checksums, strict=True):
                stop = record.rows + len(vectors[record.fingerprint])
                state.write_checksum(self._db, record.fingerprint, stop, checksum)

    def shorten(self, record: MatrixRecord, rows: int) -> None:
        """Give up a matrix's later rows. The file is replaced, not cut: a server may have it mapped."""
        with self.change() as change:
            change.put_parts(record, rows, [])
            change.put_progress(record.fingerprint, rows)
            self._db.execute(
                "DELETE FROM checksums WHERE fingerprint = ? AND stop > ?", (record.fingerprint, rows)
            )
        if rows:
            with writing_files(self.path):
                matrix.replace_with_copy(self.path / record.file)
        self.tidy()

    def drop_matrices(self, dropped: Iterable[MatrixRecord]) -> None:
        with self.change() as change:
            for record in dropped:
                change.drop_matrix(record)
        self.tidy()

    def put_model(self, record: MatrixRecord, model: Path) -> None:
        """Copy a model's folder into the store, ahead of the commit that adds its matrix."""
        with writing_files(self.path):
            # A server may have the old files mapped, so they are unlinked rather than overwritten.
            shutil.rmtree(self.path / record.model_folder, ignore_errors=True)
            copy = shutil.copytree(model, self.path / record.model_folder)
            shutil.copymode(copy.parent, copy)  # It may come from a private scratch folder.
            write_folder_checksum(copy)

    def add_to_model(self, record: MatrixRecord, name: str, build: Callable[[Path], None]) -> None:
        """Give a model's folder a subfolder, which appears whole or not at all."""
        draft = self.path / f"{record.model_folder}.partial"
        with writing_files(self.path):
            draft.mkdir()
            build(draft)
            write_folder_checksum(draft)
            draft.rename(self.path / record.model_folder / name)

    def build_part(
        self, record: MatrixRecord, start: int, stop: int, build: Callable[[Path], None]
    ) -> IndexPart:
        """Build a part of a matrix's index in a new folder, ahead of the commit that makes it count."""
        generation = self.state.commit.generation + 1
        part = IndexPart(f"indexes/{record.fingerprint}.{start}-{stop}.{generation}", start, stop)
        with writing_files(self.path):
            (self.path / part.folder).mkdir(parents=True)
            build(self.path / part.folder)
            write_folder_checksum(self.path / part.folder)
        return part

    def tidy(self) -> None:
        """Delete the files that no commit counts."""
        matrices = self.state.matrices
        in_use = {record.file for record in matrices} | {record.model_folder for record in matrices}
        in_use |= {part.folder for record in matrices for part in record.parts}
        with writing_files(self.path):
            for record in matrices:
                matrix.discard_uncommitted(self.path, record)
            # Narrow patterns: a store may have been put in a folder that holds other things.
            for pattern in ("matrices/*.{}.npy*", "models/{}", "models/{}.partial", "indexes/{}.*"):
                for path in self.path.glob(pattern.format("[0-9a-f]" * 16)):
                    if path.relative_to(self.path).as_posix() not in in_use:
                        shutil.rmtree(path) if path.is_dir() else path.unlink()
