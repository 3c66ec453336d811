"""The commands that apply the derivations to a store as it is: find duplicates, compact and verify."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from litfass.derivations import Fault, all_derivations, kept_up
from litfass.errors import LitfassError, StoreError
from litfass.indexing.options import Location
from litfass.indexing.stages import compare_all, follow_crops, run_stages
from litfass.recipe import KEYPOINTS
from litfass.stages import DUPLICATES
from litfass.store import StoreReader, locate_store
from litfass.store.compaction import Compaction
from litfass.store.opening import require_store, unsound_databases
from litfass.store.writer import StoreWriter


def find_duplicates(store: Location | None = None) -> None:
    """Check the items that haven't been checked. From then on, indexing checks new items itself."""
    snapshot = StoreReader(locate_store(store)).snapshot()
    if KEYPOINTS not in snapshot.matrices:
        raise StoreError("finding duplicates needs keypoints: run `litfass index --identify`")
    configuration = snapshot.state.configuration
    if snapshot.state.progress.get(DUPLICATES) != snapshot.rows or not configuration.duplicates:
        with StoreWriter.open(snapshot.path) as writer:
            with writer.change() as change:
                change.put_stages(writer.state.configuration.stages.switched(DUPLICATES, on=True))
            compare_all(writer)


def finish_stages(store: Location | None = None, device: str = "auto") -> None:
    """Go on with the stages that a full run has planned, without a look at the sources."""
    with StoreWriter.open(locate_store(store)) as writer:
        run_stages(writer, device)


def apply_crops(store: Location | None = None) -> None:
    """Make the vectors and the lettering follow the staff's crops."""
    with StoreWriter.open(locate_store(store)) as writer:
        follow_crops(writer, "cpu")


@dataclass(frozen=True)
class Reclaimed:
    rows: int
    bytes: int


def compact(store: Location | None = None) -> Reclaimed:
    """Reclaim the space of the rows that changed and removed files have left. Servers may keep running."""
    path = locate_store(store)
    require_store(path)
    with StoreWriter.open(path) as writer:
        size = _size(path)
        compaction = Compaction(writer)
        if compaction.reclaimed_rows:
            for derivation in all_derivations():
                derivation.compact(compaction)
            compaction.commit()
        return Reclaimed(compaction.reclaimed_rows, max(0, size - _size(path)))


def _size(store: Path) -> int:
    files = [*store.glob("*.sqlite"), *store.glob("matrices/*"), *store.glob("indexes/*/*")]
    return sum(file.stat().st_size for file in files)


@dataclass(frozen=True)
class Damage:
    what: str
    repaired: bool


def verify_store(store: Location | None = None, *, repair: bool = True, device: str = "auto") -> list[Damage]:
    """Check every derivation. Without `repair` nothing is written, so a read-only backup can be checked."""
    path = locate_store(store)
    if unsound := unsound_databases(path, may_migrate=repair):
        return [
            Damage(f"{name}, which can't be rebuilt: restore it from a backup", False) for name in unsound
        ]
    reader = StoreReader(path)
    damage: list[Damage] = []
    with ExitStack() as stack:
        writer = stack.enter_context(StoreWriter.open(path)) if repair else None
        for derivation in kept_up(reader.snapshot().state, device):
            is_repairing = any(one.repaired for one in damage)
            for fault in list(derivation.verify(reader.snapshot())):
                found = _repaired(fault, writer) if writer else Damage(fault.what, False)
                # What an earlier repair has left unfinished is part of that repair.
                if not (is_repairing and fault.is_unfinished and found.repaired):
                    damage.append(found)
    return damage


def _repaired(fault: Fault, writer: StoreWriter) -> Damage:
    try:
        fault.repair(writer)
    except LitfassError as error:
        return Damage(f"{fault.what}: {error}", False)
    return Damage(fault.what, True)
