"""What other sites read in a page's head: Open Graph, the canonical address and schema.org."""

from dataclasses import dataclass
from typing import Any

from flask_babel import gettext

from litfass.search.item import Item
from litfass.web.context import site
from litfass.web.links import is_web_address, link, root
from litfass.web.network import home_address
from litfass.web.portal.record import Record, record_of

# The levels whose pages the public gets, with the picture that may be passed on.
_PICTURES = {"public": "preview.jpg", "thumbnail": "thumbnail.jpg"}


@dataclass(frozen=True)
class LinkPreview:
    title: str
    description: str
    url: str
    canonical: str
    image: str | None
    linked_data: dict[str, Any]


def of_site() -> LinkPreview:
    settings = site().settings
    home = home_address(settings)
    description = gettext("Search the collection with a picture or with words.")
    linked_data = {"@context": "https://schema.org", "@type": "WebSite", "name": settings.name, "url": home}
    return LinkPreview(settings.name, description, home, _canonical(home, root()), None, linked_data)


def of_item(item: Item) -> LinkPreview | None:
    """None for an item that the public doesn't get, whoever is looking at it."""
    if item.level not in _PICTURES:
        return None
    record = record_of(item)
    image = f"{record.url}/{_PICTURES[item.level]}"
    details = ["; ".join(record.creators), record.date, record.shelf_mark]
    description = " · ".join(filter(None, details)) or record.collection
    canonical = _canonical(record.url, link("pages.item", item_id=item.id))
    return LinkPreview(record.title, description, record.url, canonical, image, _creative_work(record, image))


def _canonical(absolute: str, relative: str) -> str:
    """Behind a proxy, the request's address may be wrong, and a search engine would list the wrong one."""
    return absolute if site().settings.public_url else relative


def _creative_work(record: Record, image: str) -> dict[str, Any]:
    """The catalogue says neither what kind of work it is, nor whether a creator is a person."""
    work = {
        "@context": "https://schema.org",
        "@type": "CreativeWork",
        "@id": record.url,
        "url": record.url,
        "name": record.title,
        "image": image,
        "thumbnailUrl": f"{record.url}/thumbnail.jpg",
        "creator": record.creators,
        "dateCreated": record.year,
        "temporal": record.date if record.date != record.year else "",
        "identifier": record.shelf_mark,
        "license" if is_web_address(record.rights) else "copyrightNotice": record.rights,
        "creditText": record.credit,
        "sameAs": record.source if is_web_address(record.source) else "",
        "isPartOf": {"@type": "Collection", "name": record.collection, "url": home_address(site().settings)},
    }
    return {name: value for name, value in work.items() if value}
