"""English or German: the visitor's choice, else their browser's."""

import io
from functools import cache
from pathlib import Path

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import NullTranslations, Translations
from flask import Flask, Response, request
from flask_babel import Babel, Domain, get_locale

LANGUAGES = {"en": "English", "de": "Deutsch"}
TRANSLATIONS = Path(__file__).with_name("translations")
_YEAR_SECONDS = 365 * 86400


def _chosen() -> str:
    """Return the language of the current request."""
    # By hand, since `best_match` would rank a fallback "en" above a preferred "de-AT".
    by_quality = sorted(request.accept_languages, key=lambda pair: -pair[1])
    accepted = [tag.partition("-")[0].lower() for tag, quality in by_quality if quality]
    # The strip is part of another site's page, where a choice that was made here doesn't count.
    remembered = None if request.blueprint == "strip" else request.cookies.get("lang")
    asked = (request.args.get("lang"), remembered, *accepted)
    return next((language for language in asked if language in LANGUAGES), "en")


@cache
def _translations(language: str) -> NullTranslations:
    """Compile a language's messages. It happens on first use, so that the .po file is the only copy."""
    if language == "en":
        return NullTranslations()
    compiled = io.BytesIO()
    with (TRANSLATIONS / f"{language}.po").open("rb") as source:
        write_mo(compiled, read_po(source))
    return Translations(io.BytesIO(compiled.getvalue()))


class _FromSource(Domain):  # type: ignore[misc]
    """Takes its messages from the .po files."""

    def get_translations(self) -> NullTranslations:
        return _translations(str(get_locale()))


def register(app: Flask) -> None:
    """Translate the app's pages, and remember a visitor's choice in a cookie."""
    Babel(app, locale_selector=_chosen).domain_instance = _FromSource()

    @app.after_request
    def remember(response: Response) -> Response:
        if response.mimetype == "text/html":
            response.vary.update(("Accept-Language", "Cookie"))
            if request.args.get("lang") in LANGUAGES:
                response.set_cookie("lang", request.args["lang"], _YEAR_SECONDS, samesite="Lax")
        return response
