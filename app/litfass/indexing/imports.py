"""What an origin says in this run, ready for the store."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from litfass.catalogue.names import printable
from litfass.catalogue.policy import Policy
from litfass.catalogue.records import Kind, Origin, Statement
from litfass.indexing.report import TableReport
from litfass.sources import Listing
from litfass.store.records import Entry
from litfass.store.writer import StoreWriter


@dataclass
class Import:
    origin: Origin
    entries: list[Entry]
    is_whole: bool  # If not, a record that it lacks may only have been missed.
    is_news: bool = True
    problems: list[tuple[int, str]] = field(default_factory=list)
    report: TableReport | None = None


def harvested_columns(listing: Listing) -> dict[str, str]:
    """Key -> header. A harvest has no other headers than its keys."""
    return dict.fromkeys((key for record in listing.records.values() for key in record.fields), "")


def harvest_import(
    location: str,
    listing: Listing,
    origins: Sequence[Origin],
    writer: StoreWriter,
    policy: Policy,
    accepted: Collection[str],
) -> Import:
    known = [origin for origin in origins if origin.kind == Kind.HARVEST and origin.location == location]
    origin = known[0] if known else Origin(0, Kind.HARVEST, location)
    sizes = Counter(record.part_of for record in listing.records.values())
    entries = []
    for path, (fields, part_of, position) in listing.records.items():
        name = printable(path)
        statement = Statement([name], fields, [], part_of if sizes[part_of] > 1 else "", position)
        entries.append(Entry(name, position, statement))
    columns = harvested_columns(listing)
    is_whole = not listing.unseen
    lacking = [key for key in origin.headers if key not in columns and key not in accepted]
    missing = list(filter(policy.decides_access, lacking))
    if missing and not is_whole:
        # After an outage, a column may be lacking only because its manifests weren't read.
        expected = _columns_within_reach(writer.statements(origin), listing)
        missing = [key for key in missing if key in expected or key in origin.missing]
    gone = sorted({*origin.gone, *(key for key in origin.headers if key in accepted and key not in columns)})
    headers = columns | dict.fromkeys(missing if is_whole else lacking, "")
    return Import(replace(origin, headers=headers, missing=missing, gone=gone), entries, is_whole)


def _columns_within_reach(earlier: Iterable[Statement], listing: Listing) -> set[str]:
    """The keys that the earlier records had, apart from those records that the outage hides."""
    read = set(map(printable, listing.records))
    return {
        key
        for statement in earlier
        if any(name in read or not listing.hides(os.fsencode(name)) for name in statement.names)
        for key in statement.fields
    }


def unanswered(origin: Origin, policy: Policy) -> list[str]:
    """What the keeper must settle before new files are added, because a column that restricts is gone."""
    questions = []
    for key in filter(policy.decides_access, origin.missing):
        header = origin.headers.get(key) or key
        renamed = "name its successor with --metadata and --column, or in a new rule"
        questions.append(
            f"{origin.location} no longer has the column {header!r}, which restricts pictures, so no new file was "
            f"added. If it was renamed, {renamed}. If it is gone for good, use --accept-missing {header!r}."
        )
    return questions
