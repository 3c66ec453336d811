"""What an origin says in this run, ready for the store."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from litfass.catalogue.names import printable
from litfass.catalogue.policy import Policy
from litfass.catalogue.records import Kind, Origin, Statement
from litfass.indexing.report import TableReport
from litfass.sources import Listing
from litfass.store.records import Entry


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
    location: str, listing: Listing, origins: Sequence[Origin], policy: Policy, accepted: Collection[str]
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
    # After an outage, the columns that are lacking may be those of the manifests that weren't read.
    lacking = [key for key in origin.headers if key not in columns and key not in accepted]
    missing = [key for key in lacking if policy.decides_access(key) and (is_whole or key in origin.missing)]
    headers = columns | dict.fromkeys(missing if is_whole else lacking, "")
    return Import(replace(origin, headers=headers, missing=missing), entries, is_whole)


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
