"""A picture's card: its public record, its object and its restrictions, from its records and the policy.

Private columns never reach a card, so no page, answer, facet or word search can reveal them.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from litfass.catalogue.fields import Fields
from litfass.catalogue.names import NO_GROUPING, Fit
from litfass.catalogue.policy import DOUBT, Policy, Restriction
from litfass.catalogue.records import Kind, Record, State, contradict

# Format 1 kept an embargo column under the key `withheld`.
_ONE_COLUMN_WHEN_MERGED = {"withheld", "embargo"}


class Claim(NamedTuple):
    """A record that is linked to a picture."""

    record: Record
    fit: Fit
    shared: bool


class Card(NamedTuple):
    public: Fields
    restrictions: list[Restriction]
    object: str  # The same for all pictures of an object. Empty: the picture is the whole object.
    position: int  # Within the object, where a harvest gives one.
    is_described: bool  # By a table or a harvest.


def cards_of(
    claims: Sequence[Sequence[Claim]], sheet: str | None, policy: Policy, *, all_tables_read: bool
) -> list[Card]:
    """The cards of the pictures of one sheet (see `sheet_of`), given each picture's claims.

    Until `all_tables_read`, no table can lift what a format 1 store had merged from them.
    """
    own = [_describing(some) for some in claims]
    shareable = _shareable(own) if len(claims) > 1 else []
    cards = []
    for some, describing in zip(claims, own, strict=True):
        restrictions = _restrictions(some, policy, all_tables_read)
        if policy.required:
            restrictions += policy.lacking(_merged(list(filter(_can_clear, describing))))
        if shareable and not _rows(describing):
            describing = describing + shareable
        fields = _merged(describing)
        public = {key: fields[key] for key in policy.shown if fields.get(key)}
        label, position = _object_of(describing, sheet if len(claims) > 1 else None)
        is_described = bool(describing) and describing[-1].record.origin.kind != Kind.MACHINE
        cards.append(Card(public, restrictions, label, position, is_described))
    if len(cards) > 1:
        cards = _sharing_restrictions(cards)
    if policy.group == NO_GROUPING:
        cards = [card._replace(object="") for card in cards]
    return cards


def merged_fields(claims: Sequence[Claim]) -> Fields:
    """All that the records say of a picture, the private columns too."""
    return _merged(_describing(claims))


def _precedence(claim: Claim) -> tuple[int, ...]:
    record = claim.record
    is_present = record.state == State.PRESENT
    age = -record.number if is_present else record.revision
    return record.origin.kind, record.origin.number, is_present, claim.fit if is_present else 0, age


def _describing(claims: Sequence[Claim]) -> list[Claim]:
    """The claims that describe the picture, weakest first: of each origin, its closest row, over former ones."""
    certain = [claim for claim in claims if claim.fit >= Fit.FOLLOWED]
    if len(certain) <= 1:
        return certain
    describing = []
    for _, group in groupby(sorted(certain, key=_precedence), lambda claim: claim.record.origin.number):
        *others, best = group
        rivals = [claim for claim in others if claim.record.state == State.PRESENT and claim.fit == best.fit]
        if best.record.origin.kind != Kind.HARVEST:
            describing += [claim for claim in others if claim.record.state != State.PRESENT]
        if not any(contradict(best.record.statement, rival.record.statement) for rival in rivals):
            describing.append(best)
    return describing


def _merged(describing: Sequence[Claim]) -> Fields:
    """An empty cell clears what an earlier table said, but lets a harvest's value show."""
    if len(describing) == 1:
        return describing[0].record.statement.fields
    beneath: Fields = {}
    tables: Fields = {}
    for claim in describing:
        layer = tables if claim.record.origin.kind >= Kind.MERGED else beneath
        layer.update(claim.record.statement.fields)
    return beneath | {key: cell for key, cell in tables.items() if cell}


def _can_clear(claim: Claim) -> bool:
    """Only a row that names the picture today, and that lacks no column that could restrict, can publish it."""
    record = claim.record
    is_current = claim.fit > Fit.FOLLOWED and record.state == State.PRESENT
    is_complete = all(key in record.statement.fields for key in record.origin.missing)
    return (is_current and is_complete) or record.origin.kind == Kind.MERGED


def _rows(claims: Sequence[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.record.origin.kind >= Kind.MERGED]


def _shareable(all_describing: Sequence[list[Claim]]) -> list[Claim]:
    """A verso or a page that no row describes shares these with the rest of its sheet."""
    for claims in map(_rows, all_describing):
        if shareable := [claim for claim in claims if claim.fit != Fit.PAGE]:
            return shareable
    return []


def _object_of(describing: Sequence[Claim], sheet: str | None) -> tuple[str, int]:
    """The closest row that has a title or a shelf mark makes the object. Without one, the source does."""
    if sheet and sheet.startswith("group "):
        return sheet, 0
    rows = [claim for claim in describing if claim.record.origin.kind == Kind.TABLE]
    if len(rows) > 1:
        rows.sort(key=lambda claim: (any(_identity(claim)), claim.record.state == State.PRESENT, claim.fit))
    row = rows[-1] if rows else None
    harvested = next((claim.record for claim in describing if claim.record.origin.kind == Kind.HARVEST), None)
    position = harvested.statement.position if harvested else 0
    if row and row.shared:
        return f"record {row.record.number}", position
    if row and row.fit == Fit.PAGE:
        return "", 0
    if sheet:
        # Recto and verso stay one object if their rows name the same one.
        return f"{sheet} {_identity(row) if row and any(_identity(row)) else ''}", 0
    if harvested and harvested.statement.part_of and not (row and any(_identity(row))):
        return f"manifest {harvested.origin.number} {harvested.statement.part_of}", position
    return "", 0


def _identity(claim: Claim) -> tuple[str, str]:
    fields = claim.record.statement.fields
    return fields.get("title", ""), fields.get("identifier", "")


def _restrictions(claims: Sequence[Claim], policy: Policy, all_tables_read: bool) -> list[Restriction]:
    """Every record that is linked restricts, unless its own origin has a better or a later word."""
    found = []
    for claim in claims:
        record = claim.record
        answered: set[str] = set()
        if len(claims) > 1:
            own_rows = _own_rows(claims, record, all_tables_read)
            later = [row for row in own_rows if record.state and row.revision > record.revision]
            if claim.fit <= Fit.POSSIBLE and (own_rows if record.origin.kind != Kind.MERGED else later):
                continue
            answered = _answered_columns(record, later)
        for restriction in policy.restrictions(record.statement, answered):
            cause = restriction.cause + ("" if claim.fit >= Fit.ABOVE else DOUBT)
            found.append(
                restriction._replace(cause=cause, record=record.number, origin=record.origin.location)
            )
    return found


def _own_rows(claims: Sequence[Claim], record: Record, all_tables_read: bool) -> list[Record]:
    """The other well-formed rows of the record's origin that name the picture."""

    def is_same_origin(other: Record) -> bool:
        if record.origin.kind == Kind.MERGED:
            return all_tables_read and other.origin.kind == Kind.TABLE
        return other.origin.number == record.origin.number

    return [
        claim.record
        for claim in claims
        if claim.fit > Fit.FOLLOWED
        and claim.record.state == State.PRESENT
        and not claim.record.statement.unknown
        and is_same_origin(claim.record)
    ]


def _answered_columns(record: Record, later: Sequence[Record]) -> set[str]:
    answered = {key for row in later for key in row.statement.fields}
    if later and record.origin.kind == Kind.HARVEST:
        answered |= record.statement.fields.keys() - {*record.origin.missing, *record.origin.gone}
    if record.origin.kind == Kind.MERGED and answered & _ONE_COLUMN_WHEN_MERGED:
        answered.add("withheld")
    return answered


def _sharing_restrictions(cards: Sequence[Card]) -> list[Card]:
    """What restricts one side of a sheet restricts the other. Of the rows that say the same, one is enough."""
    by_object: dict[str, dict[str, Restriction]] = defaultdict(dict)
    for card in cards:
        if card.object:
            by_object[card.object] |= {one.name: one for one in card.restrictions if one.spreads}

    def with_shared(card: Card) -> Card:
        own = {one.name for one in card.restrictions}
        shared = [one for name, one in by_object[card.object].items() if name not in own]
        return card._replace(restrictions=card.restrictions + shared)

    return list(map(with_shared, cards))
