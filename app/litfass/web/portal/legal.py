"""The imprint, the privacy notice and the accessibility statement, as far as the keeper has written them."""

from dataclasses import dataclass

from flask import Blueprint, abort
from flask_babel import get_locale, gettext

from litfass.web.links import link
from litfass.web.portal.files import keepers_files
from litfass.web.portal.markdown_pages import NAMES, Text, in_language
from litfass.web.presenting import render

blueprint = Blueprint("legal", __name__)


@dataclass
class LegalPage:
    title: str
    text: Text


@dataclass
class LegalLink:
    title: str
    url: str


@blueprint.get(f"/<any({', '.join(NAMES)}):name>")
def page(name: str) -> bytes:
    """One of the keeper's pages."""
    texts = keepers_files().pages.get(name) or abort(404)
    return render("portal/legal.html", LegalPage(_titles()[name], in_language(texts, str(get_locale()))))


def links() -> list[LegalLink]:
    """Return the footer's links to the pages that exist."""
    present = [name for name in NAMES if name in keepers_files().pages]
    return [LegalLink(_titles()[name], link("legal.page", name=name)) for name in present]


def _titles() -> dict[str, str]:
    return {
        "imprint": gettext("Imprint"),
        "privacy": gettext("Privacy"),
        "accessibility": gettext("Accessibility"),
    }
