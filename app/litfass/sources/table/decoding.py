"""A table's bytes -> text."""

import codecs
import re
import unicodedata

from litfass.errors import SourceError
from litfass.sources.table.suggestions import did_you_mean

_COMMON_ENCODINGS = (
    "utf-8", "utf-16", "utf-16-le", "utf-16-be", "windows-1250", "windows-1251", "windows-1252", "iso-8859-1",
    "iso-8859-2", "iso-8859-15", "cp850", "macroman", "shift-jis", "gb18030", "big5",
)  # fmt: skip
# UTF-8 that no Windows-1252 text has by chance: an accented letter, a dash or quotation mark, or a word in
# another script.
_SURELY_UTF8 = re.compile(
    rb"\xc3[\x80-\xbf]|\xe2\x80[\x80-\xbf]|[\xc4\xc5][\x80-\xbf][a-z]|[\xce-\xd9][\x80-\xbf][\xce-\xd9][\x80-\xbf]"
    rb"|[\xe0-\xef][\x80-\xbf]{2}[\xe0-\xef][\x80-\xbf]{2}"
)


def check_encoding(encoding: str) -> None:
    """Raise `SourceError` unless this names a text encoding."""
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        hint = did_you_mean(encoding, _COMMON_ENCODINGS)
        raise SourceError(f"there is no encoding {encoding!r}{hint}") from None


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text in composed form, and the name of its encoding. Raises `SourceError` rather than garble it."""
    if encoding:
        text = _decode_as(content, encoding)
    else:
        from bs4.dammit import UnicodeDammit

        decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
        text = decoded.unicode_markup or ""
        encoding = decoded.original_encoding or "utf-8"
        is_marked_utf8 = content.startswith(codecs.BOM_UTF8)
        if not encoding.startswith("utf") and (is_marked_utf8 or _SURELY_UTF8.search(content)):
            _decode_as(content, "utf-8")  # It is UTF-8 with a bad byte: say where.
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and not encoding.startswith("utf"):
            _decode_as(content, "utf-16")
    if text.count("\0", 0, 1000) > len(text[:1000]) // 5:
        raise SourceError("it is not text, or is UTF-16 without a byte order mark: try --encoding utf-16-le")
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff")), encoding


def _decode_as(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise SourceError(
            f"line {line} has a byte (0x{error.object[error.start]:02x}) that is not {encoding}: "
            "mend the line, or name the file's encoding with --encoding"
        ) from None
