"""Why pictures are restricted. It is for the keeper and the staff, not for visitors."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from litfass.catalogue.access import COPY
from litfass.catalogue.addresses import public_address
from litfass.catalogue.decisions import Decision
from litfass.catalogue.levels import Level
from litfass.store import Snapshot, queries
from litfass.store.access import Cause, today


@dataclass(frozen=True)
class Reasons:
    """All that restricts one picture."""

    id: str
    path: str
    level: Level
    causes: list[Cause]
    decision: Decision | None
    original: tuple[str, str] | None  # The id and path of the picture that it has its level from.
    is_joined: bool  # To that picture. Otherwise it is its copy.
    is_unchecked: bool


def reasons_for(snapshot: Snapshot, rows: Sequence[int]) -> list[Reasons]:
    access = snapshot.access
    pictures = snapshot.layout.pictures[list(rows)].tolist()
    originals = access.original[pictures].tolist()
    names = queries.names(snapshot, sorted({*pictures, *originals} - {-1}))
    causes = queries.causes(snapshot, pictures)
    found = []
    for row, picture, original in zip(rows, pictures, originals, strict=True):
        decision = access.decisions.get(picture)
        found.append(
            Reasons(
                *names[picture],
                level=Level(snapshot.levels[row]),
                causes=[cause for cause in causes[picture] if _holds(cause, decision)],
                decision=decision if decision and decision.level else None,
                original=names.get(original),
                is_joined=bool(access.is_by_join[picture]),
                is_unchecked=snapshot.levels[row] > access.levels[picture],
            )
        )
    return found


def _holds(cause: Cause, decision: Decision | None) -> bool:
    has_ended = 0 < cause.restriction.until <= today()
    return not has_ended and not (decision and cause.restriction.name in decision.overrules)


@dataclass(frozen=True)
class Restricted:
    id: str
    path: str
    level: str
    why: list[str]


def list_restricted(snapshot: Snapshot) -> list[Restricted]:
    """Every picture that isn't public, with each reason."""
    rows = np.flatnonzero(snapshot.layout.leading & (snapshot.levels > Level.PUBLIC))
    return [
        Restricted(one.id, one.path, one.level.label, in_words(one))
        for one in reasons_for(snapshot, rows.tolist())
    ]


def in_words(reasons: Reasons) -> list[str]:
    why = list(map(_cause_in_words, reasons.causes))
    if reasons.decision:
        why.append(_decided(reasons.decision, reasons.id))
    if reasons.original:
        how = "it is joined to a restricted picture" if reasons.is_joined else COPY
        why.append(f"{how}, {reasons.original[1]}")
    if reasons.is_unchecked:
        why.append("`litfass index` has yet to compare it with the restricted pictures")
    return list(dict.fromkeys(why))


def _cause_in_words(cause: Cause) -> str:
    until = cause.restriction.until
    end = f", until {date.fromordinal(until - 1)}" if until else ""
    where = public_address(cause.restriction.origin, cause.restriction.origin)
    if cause.line is not None:
        where = f"line {cause.line} of {where}" if cause.line else f"a row that {where} no longer has"
    return cause.restriction.cause + end + (f" ({where})" if where else "")


def _decided(decision: Decision, own_id: str) -> str:
    subject = decision.subject
    about = "" if subject.id == own_id or subject.others else f" about {subject.shelf_mark or subject.id}"
    by = f" by {decision.who} on {decision.when[:10]}" if decision.who else ""
    return f"a decision{about}{by}" + (f": {decision.reason}" if decision.reason else "")
