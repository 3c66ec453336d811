"""What a store holds, and what in it is restricted and why. It is for the keeper, not for visitors."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from litfass.catalogue.levels import Level
from litfass.catalogue.records import Kind
from litfass.errors import StoreError
from litfass.search.capabilities import Capabilities
from litfass.search.spaces import descriptors_of
from litfass.search.view import View
from litfass.store import Snapshot, queries
from litfass.store.runs import Run, last_run
from litfass.store.schema import FORMAT_VERSION
from litfass.store.unfinished import Unfinished, with_time_left


@dataclass(frozen=True)
class DescriptorStatus:
    length: int
    distance: str
    matrix: str


@dataclass(frozen=True)
class Publication:
    public: list[str]
    facets: list[str]
    withhold: list[list[str]]  # Each is a column and a value, as are those of `publish_only`.
    access: list[list[str]]  # Each is a column, a value and a level.
    publish_only: list[list[str]]
    group: str


@dataclass(frozen=True)
class Status:
    items: int  # The objects that the view's audience can find.
    pictures: int  # All of them, however restricted.
    withheld: int  # The pictures that the public doesn't see.
    levels: dict[str, int]
    retired_rows: int
    descriptors: dict[str, DescriptorStatus]  # The default comes first.
    unfinished: list[str]  # Matrices.
    stages: list[Unfinished]  # Those that have work left.
    stages_off: list[str]
    offers: Capabilities
    columns: list[str]
    publication: Publication
    sources: list[str]
    tables: list[str]
    last_run: Run | None
    damage: str  # Empty unless a file that searching needs is missing or cut short.
    store: str
    format: int = FORMAT_VERSION

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def read_status(view: View) -> Status:
    snapshot = view.snapshot
    policy = snapshot.state.configuration.policy
    origins = queries.origins(snapshot)
    counts = np.bincount(snapshot.levels[snapshot.layout.leading], minlength=len(Level)).tolist()
    return Status(
        items=view.count,
        pictures=sum(counts),
        withheld=sum(counts[Level.READING_ROOM :]),
        levels={level.label: counts[level] for level in Level},
        retired_rows=int(np.count_nonzero(~snapshot.layout.current)),
        descriptors={
            name: DescriptorStatus(record.length, record.recipe.distance, record.file)
            for name, record in descriptors_of(snapshot).items()
        },
        unfinished=[record.name for record in snapshot.unfinished],
        stages=with_time_left(snapshot),
        stages_off=[
            one for one in snapshot.state.configuration.stages.skipped if one not in snapshot.matrices
        ],
        offers=view.capabilities,
        columns=sorted({key for origin in origins for key in origin.headers} - {"file"}),
        publication=Publication(
            public=list(policy.public),
            facets=list(policy.facets),
            withhold=[[rule.column, rule.value] for rule in policy.rules if rule.level == Level.STAFF],
            access=[
                [rule.column, rule.value, rule.level.label]
                for rule in policy.rules
                if rule.level < Level.STAFF
            ],
            publish_only=[[rule.column, rule.value] for rule in policy.clearances],
            group=policy.group,
        ),
        sources=[source.location for source in snapshot.state.sources.values()],
        tables=[origin.location for origin in origins if origin.kind == Kind.TABLE],
        last_run=last_run(snapshot.path),
        damage=_damage(snapshot),
        store=str(snapshot.path),
    )


def _damage(snapshot: Snapshot) -> str:
    try:
        snapshot.check_files()
    except StoreError as error:
        return str(error)
    return ""
