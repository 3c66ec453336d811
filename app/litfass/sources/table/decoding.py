"""A table's bytes -> text."""

import codecs
import re
import unicodedata

from litfass.errors import OptionError, SourceError

_COMMON_ENCODINGS = (
    "utf-8", "utf-16", "utf-16-le", "utf-16-be", "windows-1250", "windows-1251", "windows-1252", "iso-8859-1",
    "iso-8859-2", "iso-8859-15", "cp850", "macroman", "shift-jis", "gb18030", "big5",
)  # fmt: skip
# Bytes that no Windows-1252 text has by chance.
_SURELY_UTF8 = re.compile(
    rb"""[\xc3-\xef][\x80-\xbf] (?:
        (?<=\xc3.) | (?<=[\xc4\xc5].)[a-z]                      # an accented letter
        | (?<=\xe2\x80)[\x80-\xbf] | (?<=\xef\xbb)\xbf          # a dash or quotation mark; a byte order mark
        | (?<=[\xce-\xd9].)[\xce-\xd9][\x80-\xbf]               # two Greek, Cyrillic, Hebrew or Arabic letters
        | (?<=[\xe0-\xef].)[\x80-\xbf][\xe0-\xef][\x80-\xbf]{2} # two characters of an Asian script
    )""",
    re.VERBOSE,
)


def check_encoding(encoding: str) -> None:
    """Raise `SourceError` unless this names a text encoding."""
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise OptionError.unknown("encoding", encoding, _COMMON_ENCODINGS) from None


def decode(content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text in composed form, and the name of its encoding. Raises `SourceError` for damaged UTF-8 or UTF-16.

    Other 8-bit encodings, such as cp850, MacRoman, cp1250 and cp1251, mostly pass for Windows-1252.
    Their letters come out wrong unless `encoding` names them.
    """
    if encoding:
        text = _decode_as(content, encoding)
    else:
        from bs4.dammit import UnicodeDammit

        decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
        text = decoded.unicode_markup or ""
        encoding = decoded.original_encoding or ""
        # The library always finds an answer. A guess, or UTF-8 with one bad byte, would garble every umlaut.
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            if not encoding.startswith(("utf-16", "utf-32")) or decoded.contains_replacement_characters:
                raise SourceError("it is UTF-16, but damaged or cut off")
        elif decoded.contains_replacement_characters or not _is_trusted(encoding, content):
            encoding = "utf-8"
            text = _decode_as(content, encoding)
    if text.count("\0", 0, 1000) > len(text[:1000]) // 5:
        raise SourceError("it is not text, or is UTF-16 without a byte order mark: try --encoding utf-16-le")
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff")), encoding


def _is_trusted(encoding: str, content: bytes) -> bool:
    return encoding == "utf-8" or (encoding == "windows-1252" and not _SURELY_UTF8.search(content))


def _decode_as(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise SourceError(
            f"line {line} has a byte (0x{error.object[error.start]:02x}) that is not {encoding}: "
            "mend the line, or name the file's encoding with --encoding"
        ) from None
    except UnicodeError as error:
        raise SourceError(f"it is not {encoding} ({error})") from None
