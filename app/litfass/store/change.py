"""One transaction on the catalogue. What it touches is derived again before it commits."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from litfass.catalogue.access import Access
from litfass.catalogue.edits import Log
from litfass.catalogue.fields import LETTERING
from litfass.catalogue.levels import Level
from litfass.catalogue.names import Fit
from litfass.catalogue.records import Kind, Origin, Statement
from litfass.catalogue.records import State as RecordState
from litfass.images.crop import Crop
from litfass.machine import collector_paused
from litfass.stages import CROP, Stages
from litfass.store import access, crops, records, state
from litfass.store.cards import CHUNK, put_holds, write_cards
from litfass.store.database import Database, listed
from litfass.store.edits import read_edited
from litfass.store.files import FileState, NewFile, read_files
from litfass.store.items import Items
from litfass.store.layout import Layout
from litfass.store.linking import insert_links, relink, replace_corrected, restricting_among
from litfass.store.names import ComingFiles, keys_of, records_seeking
from litfass.store.records import Entry
from litfass.store.state import Backlog, Configuration, IndexPart, MatrixRecord, SourceRecord, State

UNJOINED = "derivatives"  # In the progress table, until `join_migrated` has run.


class Change:
    def __init__(
        self, db: Database, before: State, coming: ComingFiles, look_alike: Callable[[int, int], bool]
    ) -> None:
        self.generation = before.commit.generation + 1
        self.items = Items(db, before.configuration.policy.group, self.generation, look_alike)
        self.coming = coming
        self.db = db
        self._configuration = before.configuration
        self._written_before = db.total_changes
        self._rows = before.rows
        self._serials = before.serials
        self._backlogs = before.backlogs
        self._examined_rows = before.progress.get(CROP, 0)
        self._changed_records: set[int] = set()
        self._spoken: set[int] = set()  # Origins that have said something new.

    @property
    def has_written(self) -> bool:
        return self.db.total_changes != self._written_before

    @contextmanager
    def undoable(self) -> Iterator[Callable[[], object]]:
        """Give a function that takes back what the block has written so far."""
        self.derive()  # So that undoing takes back nothing else.
        self.db.execute("SAVEPOINT undoable")
        yield lambda: self.db.execute("ROLLBACK TO undoable")
        self.db.execute("RELEASE undoable")

    def configure(self, configuration: Configuration) -> None:
        old, self._configuration = self._configuration, configuration
        if configuration != old:
            state.write_configuration(self.db, configuration)
        if configuration.policy.group != old.policy.group:
            self.items.regroup(configuration.policy.group)
        if configuration.policy != old.policy:
            self.derive_all()

    def put_stages(self, stages: Stages) -> None:
        self.configure(replace(self._configuration, stages=stages))

    def derive_all(self) -> None:
        self.items.records.update(number for (number,) in self.db.execute("SELECT record FROM records"))
        self.items.pictures.update(number for (number,) in self.db.execute("SELECT picture FROM items"))

    def put_source(self, source: SourceRecord) -> None:
        state.write_source(self.db, source)

    def forget_source(self, source: int) -> None:
        """Remove a source and retire its items. Its records stay, for pictures that return."""
        for first in read_files(self.db, [source]):
            self.items.retire(first)
        self.db.execute("DELETE FROM sources WHERE source = ?", (source,))
        self.put_backlogs({source: Backlog(0, 0)})

    def put_backlogs(self, changed: Mapping[int, Backlog]) -> None:
        backlogs = {source: one for source, one in {**self._backlogs, **changed}.items() if one.left > 0}
        if backlogs != self._backlogs:
            state.write_backlogs(self.db, backlogs)
        self._backlogs = backlogs

    def relocate(self, files: Mapping[int, FileState], *, moved: bool) -> None:
        for first, file in files.items():
            self.items.relocate(first, file)
        for first in files if moved else ():
            self.items.versions.join(first)

    def join_migrated(self) -> None:
        """A migration keeps every file a picture. The first run after it finds the derivatives."""
        self.items.versions.join_all()
        self.put_progress(UNJOINED, None)

    def add_files(self, files: Sequence[NewFile], *, unchecked: bool = False) -> None:
        """Their previews and matrix rows must have been written."""
        if not files:
            return
        pages = [page for file in files for page in file.pages]
        found = {serial: page.crop for serial, page in enumerate(pages, self._serials) if page.crop}
        self.put_found_crops(found)
        self.put_applied_crops(found)
        if self._configuration.crop and self._examined_rows == self._rows:
            self._examined_rows += len(pages)
            self.put_progress(CROP, self._examined_rows)

        for file in files:
            self.items.add(file, self._serials, self._rows, unchecked=unchecked)
            self.coming.files.pop(file.state[:2], None)
            self._serials += len(file.pages)
            self._rows += len(file.pages)
        state.write_value(self.db, "rows", self._rows)

    def put_found_crops(self, by_serial: Mapping[int, Crop]) -> None:
        crops.put_found(self.db, by_serial)

    def put_applied_crops(self, by_serial: Mapping[int, Crop | None]) -> None:
        crops.put_applied(self.db, by_serial)

    def give_up_coming(self) -> None:
        """Match again the records that were waiting for files which didn't come after all."""
        for _, path in self.coming.files:
            self.items.keys.update(key for key, _ in keys_of(path, self.items.group, retired=False))
        self.coming.files.clear()

    def import_records(
        self, origin: Origin, entries: Iterable[Entry], *, is_whole: bool, is_news: bool = True
    ) -> int:
        """Store what an origin says now, and return its number. Only news can lift an earlier restriction."""
        known = records.read_origins(self.db).get(origin.number)
        if origin != known:
            origin = replace(origin, number=records.write_origin(self.db, origin))
        revision = self.generation if is_news else 0
        if restricting := restricting_among(self.db, records_seeking(self.db, self.items.keys)):
            # A restriction must follow this run's renames before its row can change.
            self._relink(sorted(restricting), records.read_origins(self.db))
        if changed := records.import_entries(self.db, origin, entries, revision, is_whole=is_whole):
            self._changed_records.update(changed)
            self._spoken.add(origin.number)
        if known and (known.missing != origin.missing or (known.unread and is_news)):
            self.derive_all()
        return origin.number

    def forget_origin(self, number: int) -> None:
        self.items.pictures.update(records.delete_origin(self.db, number))

    def add_records(
        self, origin: int, linked: Sequence[tuple[Statement, Mapping[int, Fit]]], at: RecordState
    ) -> None:
        """Add records that belong to certain pictures, whatever those are named."""
        entries = (Entry("".join(statement.names), 0, statement) for statement, _ in linked)
        numbers = records.insert_records(self.db, origin, entries, 0, at)
        links = zip(numbers, (fits for _, fits in linked), strict=True)
        insert_links(self.db, ((number, *link, False) for number, fits in links for link in fits.items()))
        self._changed_records.update(numbers)

    def put_lettering(self, texts: Mapping[int, str]) -> None:
        """Replace the machine-read text of these pictures."""
        known = [one.number for one in records.read_origins(self.db).values() if one.kind == Kind.MACHINE]
        origin = known[0] if known else records.write_origin(self.db, Origin(0, Kind.MACHINE, "lettering"))
        earlier = self.db.execute(
            "SELECT record FROM json_each(?) JOIN links ON picture = value CROSS JOIN records USING (record) "
            "WHERE origin = ?",
            (*listed(texts), origin),
        ).fetchall()
        for table in ("links", "records"):
            self.db.executemany(f"DELETE FROM {table} WHERE record = ?", earlier)
        read = [
            (Statement([], {LETTERING: text}, []), {picture: Fit.FOLLOWED})
            for picture, text in texts.items()
            if text
        ]
        self.add_records(origin, read, RecordState.PRESENT)
        self.items.pictures.update(texts)

    def hold(self, levels: Mapping[int, Level]) -> None:
        put_holds(self.db, levels)

    def add_matrix(self, record: MatrixRecord) -> None:
        state.write_matrix(self.db, record)

    def drop_matrix(self, record: MatrixRecord) -> None:
        state.delete_matrix(self.db, record)

    def put_parts(self, record: MatrixRecord, start: int, parts: list[IndexPart]) -> None:
        state.write_parts(self.db, record.fingerprint, start, parts)

    def put_progress(self, derivation: str, rows: int | None) -> None:
        state.write_progress(self.db, derivation, rows)

    def add_copies(self, pairs: Iterable[tuple[int, int]]) -> None:
        """Link pairs of items, by their serials."""
        self.db.executemany(
            "INSERT OR IGNORE INTO copies (serial, other) VALUES (max(?1, ?2), min(?1, ?2))", pairs
        )

    def put_guarded(self, added: Iterable[int], removed: Iterable[int] = ()) -> None:
        self.db.executemany("INSERT OR IGNORE INTO guarded (serial) VALUES (?)", ((one,) for one in added))
        self.db.executemany("DELETE FROM guarded WHERE serial = ?", ((one,) for one in removed))

    def mark_checked(self, serials: Iterable[int]) -> None:
        self.db.executemany("UPDATE items SET unchecked = 0 WHERE serial = ?", ((one,) for one in serials))

    def outcome(self, log: Log) -> tuple[Layout, Access]:
        """The store as it will be if this commits now."""
        self.derive()
        policy = self._configuration.policy
        edited = read_edited(self.db, log.edits, policy)
        rulings = access.Rulings(policy.group)
        return edited.layout, access.read_access(self.db, log.decisions, edited, rulings, access.today())

    def names(self, pictures: Sequence[int]) -> dict[int, tuple[str, str]]:
        return access.read_names(self.db, pictures)

    @collector_paused()
    def derive(self) -> None:
        """Bring the links and the cards in line with all that has changed."""
        items = self.items
        stale = items.records | self._changed_records | records_seeking(self.db, items.keys)
        if not (stale or items.pictures):
            return
        origins = records.read_origins(self.db)
        self._relink(sorted(stale), origins)
        if self._spoken and items.versions.part_contested(items.pictures):
            self._relink(sorted(items.records), origins)
        items.choose_masters()
        self._relink(self._replace_corrected(origins), origins)
        write_cards(self.db, sorted(items.pictures), origins, self._configuration.policy, self.generation)
        for done in (items.keys, items.records, items.pictures, self._changed_records, self._spoken):
            done.clear()

    def _relink(self, numbers: list[int], origins: Mapping[int, Origin]) -> None:
        policy = self._configuration.policy
        for start in range(0, len(numbers), CHUNK):
            chunk = numbers[start : start + CHUNK]
            self.items.pictures |= relink(self.db, chunk, self._changed_records, origins, policy, self.coming)

    def _replace_corrected(self, origins: Mapping[int, Origin]) -> list[int]:
        all_read = not any(origin.unread for origin in origins.values())
        merged = [origin.number for origin in origins.values() if origin.kind == Kind.MERGED and all_read]
        return [
            record
            for number in self._spoken
            if origins[number].kind == Kind.TABLE and not origins[number].missing
            for stale_origin in (number, *merged)
            for record in replace_corrected(self.db, stale_origin, number)
        ]
