"""An item's record as it leaves the site, in citations and link previews."""

from dataclasses import dataclass

from litfass.catalogue.fields import values_of
from litfass.search.item import Item
from litfass.store.cards import years_of
from litfass.web.context import site
from litfass.web.network import home_address


@dataclass(frozen=True)
class Record:
    """Each text is one line, and is empty if the catalogue doesn't have it."""

    id: str
    title: str
    creators: list[str]
    date: str  # As catalogued.
    year: str  # Only if the date is within one year.
    shelf_mark: str
    rights: str
    credit: str
    source: str
    collection: str
    url: str


def permalink(item: Item) -> str:
    return f"{home_address(site().settings)}items/{item.id}"


def record_of(item: Item) -> Record:
    fields = {name: " ".join(value.split()) for name, value in item.metadata.items()}
    first_year, last_year = years_of(fields)
    return Record(
        id=item.id,
        title=" ".join(item.title.split()),
        creators=values_of(fields.get("creator", "")),
        date=fields.get("date", ""),
        year=str(first_year) if first_year == last_year > 0 else "",
        shelf_mark=fields.get("identifier", ""),
        rights=fields.get("rights", ""),
        credit=fields.get("attribution", ""),
        source=fields.get("link", ""),
        collection=site().settings.name,
        url=permalink(item),
    )
