"""Suggest what an object's record lacks, from its copies and its nearest neighbours. Nothing here is public."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from litfass.catalogue.dates import year_range
from litfass.catalogue.fields import Fields, comparable, displayed, values_of
from litfass.images import Picture, read_picture
from litfass.search import Item, Match, Query, View
from litfass.search.photo_check import differences_from
from litfass.staff.records import fields_of, subject_columns

NEIGHBOURS = 10

# The share of the neighbours with a value that must agree, each weighted by one over its rank.
_AGREEMENT = 0.75
_FEWEST_WITNESSES = 3
_LONGEST_SPAN_YEARS = 10
_MOST_TERMS = 5
_NOBODY = frozenset(
    ["anonym", "anonymous", "anon.", "unbekannt", "unknown", "n.n.", "n. n.", "o.a.", "o. a.", "?", "-"]
)


class Witness(NamedTuple):
    item: Item
    fields: Fields
    is_copy: bool
    weight: float = 1
    is_variant: bool = False  # Another printing, which may well be of another year.

    def said(self, column: str) -> str:
        return displayed(self.fields.get(column, ""))


@dataclass(frozen=True)
class Suggestion:
    column: str
    value: str
    evidence: list[Witness]
    asked: int  # How many copies, or else neighbours, have a value in this column.
    instead_of: str = ""  # What the record says now, such as "o. J.".


def is_nobody(creator: str) -> bool:
    return comparable(creator) in _NOBODY


def known_values(fields: Fields, column: str) -> list[str]:
    """A date that gives no year, such as "o. J.", and a creator "unknown" say nothing."""
    cell = fields.get(column, "")
    if column == "date":
        return [displayed(cell)] if cell and year_range(displayed(cell)) else []
    return [value for value in values_of(cell) if not is_nobody(value)]


def suggestions_for(view: View, item: Item) -> list[Suggestion]:
    """`view` must be the staff's."""
    picture = int(view.snapshot.layout.pictures[item.row])
    own = fields_of(view.snapshot, [picture])[picture]
    columns = ["date", "creator", *subject_columns(view.snapshot)]
    lacking = [column for column in columns if not known_values(own, column)]
    witnesses = witnesses_of(view, item) if lacking else []
    found = filter(None, (suggest(column, witnesses) for column in lacking))
    return [replace(one, instead_of=displayed(own.get(one.column, ""))) for one in found]


def witnesses_of(view: View, item: Item) -> list[Witness]:
    """The item's verified copies, and then its nearest other neighbours."""
    snapshot = view.snapshot
    pictures = snapshot.layout.pictures
    answer = view.answer(Query(item=[item.id], top=2 * NEIGHBOURS))
    copies: dict[str, Item] = {one.object.id: one for one in view.copies_of(item.id)[:NEIGHBOURS]}
    for match in answer.matches:
        if match.kind == "copy" and not snapshot.edited.reviews.are_apart(
            pictures[item.row], pictures[match.row]
        ):
            copies.setdefault(match.object.id, match)
    variants = _variants(view, item, answer.matches[:NEIGHBOURS])
    others = [result for result in answer.results if result.object.id not in copies][:NEIGHBOURS]
    fields = fields_of(snapshot, [int(pictures[one.row]) for one in (*copies.values(), *others)])
    return [
        *(
            Witness(one, fields[pictures[one.row]], True, is_variant=one.object.id in variants)
            for one in copies.values()
        ),
        *(Witness(one, fields[pictures[one.row]], False, 1 / rank) for rank, one in enumerate(others, 1)),
    ]


def _variants(view: View, item: Item, matches: Sequence[Match]) -> set[str]:
    """The objects among an item's matches that are other printings."""
    if not matches:
        return set()
    picture = Picture(read_picture(view.preview(item.id)).pixels, item.width, item.height)
    return {match.object.id for match in matches if differences_from(view, match, picture)}


def suggest(column: str, witnesses: Sequence[Witness]) -> Suggestion | None:
    """Copies decide if any has a value: one is enough, but they must agree. None means that nothing is sure."""
    knowing = [one for one in witnesses if known_values(one.fields, column)]
    if column == "date":
        knowing = [one for one in knowing if not one.is_variant]
    copies = [one for one in knowing if one.is_copy]
    asked = copies or knowing
    needed = _AGREEMENT * sum(one.weight for one in asked)

    def is_convincing(some: list[Witness]) -> bool:
        return sum(one.weight for one in some) >= needed and (bool(copies) or len(some) >= _FEWEST_WITNESSES)

    by_value: dict[str, list[Witness]] = defaultdict(list)
    for witness in asked:
        for value in dict.fromkeys(known_values(witness.fields, column)):
            by_value[value].append(witness)
    agreed = {value: some for value, some in by_value.items() if is_convincing(some)}
    if column == "date" and not agreed:
        agreed = dict(sorted(_spans(asked, is_convincing), key=lambda span: _length(span[0]))[:1])
    if not agreed:
        return None
    values = list(agreed)[:_MOST_TERMS]
    evidence = [one for one in asked if any(one in agreed[value] for value in values)]
    return Suggestion(column, "; ".join(values), evidence, len(asked))


def _spans(
    asked: Sequence[Witness], is_convincing: Callable[[list[Witness]], bool]
) -> Iterator[tuple[str, list[Witness]]]:
    """Each short span of years that holds enough of the dates."""
    dated = [(years, one) for one in asked if (years := year_range(displayed(one.fields["date"])))]
    for first in sorted({years[0] for years, _ in dated}):
        for last in sorted({years[1] for years, _ in dated}):
            inside = [one for years, one in dated if first <= years[0] and years[1] <= last]
            if first >= 1000 and 0 <= last - first <= _LONGEST_SPAN_YEARS and is_convincing(inside):
                yield f"{first}–{last}" if last > first else str(first), inside


def _length(span: str) -> int:
    return int(span[-4:]) - int(span[:4])
