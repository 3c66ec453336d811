"""Read the keeper's folder of Markdown pages: `imprint.md`, `imprint.de.md` and so on."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from litfass.errors import LitfassError
from litfass.progress import log

NAMES = ("imprint", "privacy", "accessibility")

_FILE_NAME = re.compile(rf"({'|'.join(NAMES)})(?:\.([a-z]{{2}}))?\.md")
_ADVICE = "name them imprint.md, privacy.md and accessibility.md, or for one language imprint.de.md"


@dataclass(frozen=True)
class Text:
    html: Markup
    language: str  # Empty if the file's name doesn't say.
    has_heading: bool


# A page's name -> a language, or "" for any -> its text.
Pages: TypeAlias = dict[str, dict[str, Text]]


def read_pages(folder: Path) -> Pages:
    """Raises `LitfassError` if the folder has none of the pages, or one that can't be read."""
    pages: Pages = {}
    for file in sorted(folder.glob("*.[mM][dD]")):
        if named := _FILE_NAME.fullmatch(file.name.lower()):
            name, language = named.groups("")
            if not (source := _read(file)).strip():
                raise LitfassError(f"LITFASS_PAGES: {str(file)!r} is empty: write it, or remove it")
            pages.setdefault(name, {})[language] = _rendered(source, language)
        else:
            log.warning("LITFASS_PAGES: %s is not shown. For pages, %s", file.name, _ADVICE)
    if not pages:
        raise LitfassError(f"LITFASS_PAGES: {str(folder)!r} has none of the pages: {_ADVICE}")
    return pages


def in_language(texts: dict[str, Text], language: str) -> Text:
    """A legal notice in another language is better than none."""
    return texts.get(language) or texts.get("") or texts.get("en") or next(iter(texts.values()))


def _read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise LitfassError(f"LITFASS_PAGES: {str(file)!r} can't be read: save it as UTF-8") from None
    except OSError as error:
        raise LitfassError(f"LITFASS_PAGES: {str(file)!r} can't be read: {error.strerror}") from None


def _rendered(source: str, language: str) -> Text:
    # Line breaks are kept, for postal addresses. Pictures and inline styles would break the site's policy.
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")
    parser.add_render_rule("image", _as_description)
    tokens = parser.parse(source)
    for token in tokens:
        token.attrs.pop("style", None)
        for part in token.children or ():
            if linked := _FILE_NAME.fullmatch(str(part.attrs.get("href", "")).removeprefix("./")):
                part.attrs["href"] = linked[1]
    html = parser.renderer.render(tokens, parser.options, {})
    return Text(Markup(html), language, has_heading=any(token.tag == "h1" for token in tokens))


def _as_description(_renderer: object, tokens: list[Token], index: int, *_: object) -> str:
    return str(escape(tokens[index].content))
