"""What a store holds, and what in it is restricted and why. It is for the keeper, not for visitors."""

from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

import numpy as np

from litfass.catalogue.access import COPY
from litfass.catalogue.decisions import Decision
from litfass.catalogue.levels import Level
from litfass.catalogue.records import Kind
from litfass.errors import StoreError
from litfass.search.capabilities import Capabilities
from litfass.search.spaces import descriptors_of
from litfass.search.view import View
from litfass.store import Snapshot, queries
from litfass.store.access import Cause, today
from litfass.store.runs import Run, last_run
from litfass.store.schema import FORMAT_VERSION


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
    descriptors: dict[str, DescriptorStatus]
    unfinished: list[str]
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


@dataclass(frozen=True)
class Restricted:
    id: str
    path: str
    level: str
    why: list[str]


def list_restricted(snapshot: Snapshot) -> list[Restricted]:
    """Every picture that isn't public, with each reason."""
    layout, access = snapshot.layout, snapshot.access
    rows = np.flatnonzero(layout.leading & (snapshot.levels > Level.PUBLIC))
    pictures = layout.pictures[rows].tolist()
    originals = access.original[pictures].tolist()
    names = queries.names(snapshot, sorted({*pictures, *originals} - {-1}))
    causes = queries.causes(snapshot, pictures)
    listed = []
    for row, picture, original in zip(rows.tolist(), pictures, originals, strict=True):
        decision = access.decisions.get(picture)
        why = [_in_words(cause) for cause in causes[picture] if _holds(cause, decision)]
        if decision and decision.level:
            why.append(_decided(decision, names[picture][0]))
        if original >= 0:
            why.append(f"{COPY}, {names[original][1]}")
        if snapshot.levels[row] > access.levels[picture]:
            why.append("`litfass index` has yet to compare it with the restricted pictures")
        listed.append(
            Restricted(*names[picture], Level(snapshot.levels[row]).label, list(dict.fromkeys(why)))
        )
    return listed


def _holds(cause: Cause, decision: Decision | None) -> bool:
    has_ended = 0 < cause.restriction.until <= today()
    return not has_ended and not (decision and cause.restriction.name in decision.overrules)


def _in_words(cause: Cause) -> str:
    until = cause.restriction.until
    end = f", until {date.fromordinal(until - 1)}" if until else ""
    return cause.restriction.cause + end + (f" ({cause.where})" if cause.where else "")


def _decided(decision: Decision, own_id: str) -> str:
    about = (
        ""
        if decision.subject.id == own_id
        else f" about {decision.subject.shelf_mark or decision.subject.id}"
    )
    by = f" by {decision.who} on {decision.when[:10]}" if decision.who else ""
    return f"a decision{about}{by}" + (f": {decision.reason}" if decision.reason else "")
