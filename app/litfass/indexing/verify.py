"""Check every file that is derived from the pictures or the catalogue, and rebuild what is damaged."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from litfass.descriptors import prepare_descriptor, spec_of, uses_cuda
from litfass.errors import DescriptorError, LitfassError, StoreError
from litfass.indexing.columns import Column
from litfass.indexing.derived import update_indexes
from litfass.indexing.pipeline import batches, catch_up, reread
from litfass.machine import in_parallel
from litfass.progress import progress_bar
from litfass.recipe import Recipe
from litfass.store import MAP, MatrixRecord, StoreWriter, locate_store, render_previews
from litfass.store.catalogue import CATALOGUE_FILE, connect, open_catalogue
from litfass.store.checksums import intact_rows, is_intact


@dataclass(frozen=True)
class Damage:
    what: str
    repaired: bool


_Found = Iterator[tuple[str, Callable[[], object]]]


def verify_store(
    store: str | os.PathLike[str] | None = None, *, repair: bool = True, device: str = "auto"
) -> list[Damage]:
    path = locate_store(store)
    open_catalogue(path).close()
    if not _is_sound(path / CATALOGUE_FILE):
        return [Damage("the catalogue, which can't be rebuilt: restore the store from a backup", False)]
    damage = []
    with StoreWriter.open(path, previews_sound=lambda file: not repair or _is_sound(file)) as writer:
        # In this order, since each is rebuilt from those before it.
        for check in (_previews, _models, partial(_matrices, device=device), _indexes):
            for what, mend in check(writer):
                try:
                    if repair:
                        mend()
                    damage.append(Damage(what, repair))
                except LitfassError as error:
                    damage.append(Damage(f"{what}: {error}", False))
    return damage


def _is_sound(database: Path) -> bool:
    try:
        with closing(connect(database)) as connection:
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
    except sqlite3.DatabaseError:
        return False


def _previews(writer: StoreWriter) -> _Found:
    files, sources = writer.files(), writer.sources()
    damaged = [row for row in files if not writer.has_intact_previews(row)]

    def render(row: int) -> tuple[int, bytes, bytes] | None:
        try:
            return row, *render_previews(reread(writer, row, files[row], sources))
        except LitfassError:
            return None

    def mend() -> None:
        lost = []
        with progress_bar("Previews", len(damaged)) as bar:
            for batch in batches(zip(damaged, in_parallel(render, damaged), strict=True)):
                writer.put_previews([rendered for _, rendered in batch if rendered])
                lost += [row for row, rendered in batch if not rendered]
                bar.update(len(batch))
        if lost:
            writer.relocate({row: files[row]._replace(mtime_ns=-1, digest=b"lost") for row in lost})
            raise StoreError(
                f"{len(lost):,} originals are out of reach. The next `litfass index` reads them again"
            )

    if damaged:
        yield f"the previews of {len(damaged):,} items", mend


def _models(writer: StoreWriter) -> _Found:
    def mend(record: MatrixRecord) -> None:
        if record.name == MAP:
            writer.drop_matrix(record)
            raise StoreError("it was removed. `litfass map` lays it out again")
        recipe = prepare_descriptor(spec_of(Recipe.from_json(record.recipe)))
        if recipe.recipe.fingerprint != record.fingerprint or recipe.model_folder is None:
            raise DescriptorError(f"its weights have changed. Use --drop {record.name}, then add it again")
        writer.put_model(record, recipe.model_folder)

    for record in writer.matrices():
        if (record.name == MAP or "weights_hash" in record.recipe) and not is_intact(
            writer.path / record.model_folder
        ):
            yield f"the model of {record.name}", partial(mend, record)


def _matrices(writer: StoreWriter, device: str) -> _Found:
    def mend(record: MatrixRecord, rows: int) -> None:
        shortened = writer.shorten(record, rows)
        if record.name != MAP:
            catch_up(writer, [Column(writer.path, shortened, partial(uses_cuda, device))])
        update_indexes(writer)

    for record in writer.matrices():
        rows = intact_rows(writer.path, record, writer.checksums(record))
        if rows < record.rows:
            yield f"the matrix of {record.name}, from row {rows:,} on", partial(mend, record, rows)


def _indexes(writer: StoreWriter) -> _Found:
    def mend(record: MatrixRecord, start: int) -> None:
        writer.drop_index_parts(record, start)
        update_indexes(writer)

    for record in writer.matrices():
        for part in writer.index_parts(record):
            if not is_intact(writer.path / part.folder):
                yield f"the search index of {record.name}", partial(mend, record, part.start)
                break
