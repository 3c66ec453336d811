"""What surrounds every page: the header, the menu and the footer."""

from dataclasses import dataclass
from datetime import date

import xxhash
from flask import g, request
from flask_babel import get_locale, gettext

from litfass.errors import StoreError
from litfass.search import Capabilities
from litfass.staff.accounts import Role, User
from litfass.web.context import caller, site, view
from litfass.web.language import LANGUAGES
from litfass.web.links import link, root, with_parameter
from litfass.web.page_models.stages import in_words


@dataclass
class MenuEntry:
    label: str
    url: str
    is_current: bool


@dataclass
class LanguageLink:
    code: str
    name: str
    url: str


@dataclass
class Layout:
    name: str
    has_logo: bool
    language: str
    menu: list[MenuEntry]
    other_languages: list[LanguageLink]
    max_upload_bytes: int
    max_upload_mb: float
    endpoint: str | None
    has_staff: bool
    audience: str
    user: User | None
    can_edit: bool
    is_admin: bool
    address: str  # This page's own, from the start page on.
    edition: str  # It changes with anything but the address that a page depends on.
    has_uploads: bool
    unfinished: list[str]  # What indexing has yet to do.


def build_layout() -> Layout:
    """Build the layout for the current request."""
    settings = site().settings
    language = str(get_locale())
    return Layout(
        name=settings.name,
        has_logo=settings.logo is not None,
        language=language,
        menu=_menu(),
        other_languages=[
            LanguageLink(code, name, _in_language(code))
            for code, name in LANGUAGES.items()
            if code != language
        ],
        max_upload_bytes=settings.max_upload_bytes,
        max_upload_mb=settings.max_upload_mb,
        endpoint=request.endpoint,
        has_staff=site().has_staff(),
        audience=caller().audience,
        user=caller().user,
        can_edit=caller().may(Role.EDITOR),
        is_admin=caller().may(Role.ADMIN),
        address="search" + g.search.parameters() if "search" in g else _without_language(),
        edition=_edition(language),
        has_uploads="search" in g and bool(g.search.uploads),
        unfinished=_unfinished(),
    )


def _unfinished() -> list[str]:
    try:
        return in_words(view().unfinished())
    except StoreError:
        return []


def _menu() -> list[MenuEntry]:
    try:
        capabilities = view().capabilities
    except StoreError:  # The page that says so needs its menu too.
        capabilities = Capabilities()
    labels = {"pages.start": gettext("Search"), "results.page": gettext("Browse")}
    if capabilities.map:
        labels["map.page"] = gettext("Map")
    if capabilities.duplicates:
        labels["pages.duplicates"] = gettext("Duplicates")
    current = request.endpoint if request.method == "GET" and not request.args else None
    return [MenuEntry(label, link(endpoint), endpoint == current) for endpoint, label in labels.items()]


def _edition(language: str) -> str:
    if request.endpoint != "results.page":
        return ""
    try:
        snapshot = view().snapshot
    except StoreError:
        return ""
    log = snapshot.whole_log
    depends_on = snapshot.state.commit, len(log.decisions), len(log.edits), date.today(), caller(), language
    return xxhash.xxh3_64_hexdigest(repr(depends_on).encode())


def _without_language() -> str:
    return request.path[1:] + with_parameter("lang", None).rstrip("?")


def _in_language(language: str) -> str:
    """Link to this page in another language. The answer to a form has no address, unless it is a search."""
    if "search" in g:
        return link("results.page") + str(g.search.parameters(lang=language))
    return with_parameter("lang", language) if request.method == "GET" else f"{root()}?lang={language}"
