"""A IIIF value, in any language and with any HTML, as plain text."""

import re
import warnings
from functools import lru_cache
from typing import Any

from bs4 import BeautifulSoup, UnusualUsageWarning

from litfass.sources.iiif.json_ld import as_list, valid_text

warnings.filterwarnings("ignore", category=UnusualUsageWarning)

_CLOSING_TAG = re.compile(r"</(\w+)\s*>")
_TAG_START = re.compile(r"<(?:/?(\w+)(?=[\s/>])|(!--))?")
_NEVER_CLOSED = {"br", "hr", "img", "p", "li", "!--"}
_BLOCKS = ["br", "hr", "p", "div", "li", "dt", "dd", "td", "th", "h1", "h2", "h3", "h4", "blockquote"]


def translations(value: Any, language: str) -> list[list[str]]:
    """A value's strings in each of its languages, the most fitting language first.

    The value is a plain string, a version 2 list of tagged values or a version 3 language map.
    """
    by_language: dict[str, list[str]] = {}
    for entry in as_list(value):
        if not isinstance(entry, dict):
            entry = {"none": entry}
        elif "@value" in entry:
            entry = {entry.get("@language") or "none": entry["@value"]}
        for tag, texts in entry.items():
            for text in as_list(texts):
                if text is not None and (stripped := valid_text(text).strip()):
                    by_language.setdefault(_normal_tag(tag), []).append(stripped)
    if len(by_language) < 2:
        return list(by_language.values())
    wanted = _normal_tag(language)

    def misfit(tag: str) -> tuple[bool, ...]:
        return tag != wanted, tag.partition("-")[0] != wanted.partition("-")[0], tag != "none"

    return [by_language[tag] for tag in sorted(by_language, key=misfit)]


def _normal_tag(tag: str) -> str:
    return tag.lower().replace("_", "-").removeprefix("@")


def strings_of(value: Any, language: str) -> list[str]:
    """A value's strings in the most fitting language, still with their HTML."""
    return next(iter(translations(value, language)), [])


def texts_of(value: Any, language: str) -> list[str]:
    """A value's strings in the most fitting language, as plain text."""
    return [text for text in map(plain_text, strings_of(value, language)) if text]


@lru_cache(maxsize=1024)
def plain_text(text: str) -> str:
    if html := _parse_html(text):
        for block in html.find_all(_BLOCKS):
            block.insert_before(" ")
            block.insert_after(" ")
        text = html.get_text()
    return " ".join(text.split())


def link_in(text: str) -> str:
    """Where the text's first hyperlink leads, or ""."""
    html = _parse_html(text)
    anchor = html.find("a", href=True) if html else None
    return str(anchor["href"]).strip() if anchor else ""


def _parse_html(text: str) -> BeautifulSoup | None:
    """None for plain text. Cataloguers write `<<Die>> Räuber <Drama>`, so a tag counts only if it is closed."""
    if "<" not in text:
        return None
    tags = _NEVER_CLOSED | {name.lower() for name in _CLOSING_TAG.findall(text)}

    def escape_unless_tag(start: re.Match[str]) -> str:
        name = (start[1] or start[2] or "").lower()
        return start[0] if name in tags else start[0].replace("<", "&lt;")

    markup = _TAG_START.sub(escape_unless_tag, text)
    return BeautifulSoup(markup, "html.parser") if "<" in markup else None
