"""File names as digitisation spells them, and the keys under which a record finds a file.

A key is a path's words and numbers, with a space between each two: `F/64/2005`, `F_64_2005.jpg` and
`master/f-64-2005.tif` all have the key `f 64 2005`. A key that starts with a slash is a whole path.
"""

import re
import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

PICTURE_EXTENSIONS = frozenset(
    [
        "jpg",
        "jpeg",
        "jpe",
        "jfif",
        "mpo",
        "png",
        "apng",
        "tif",
        "tiff",
        "ptif",
        "ptiff",
        "btf",
        "tf8",
        "svs",
        "jp2",
        "j2k",
        "j2c",
        "jpc",
        "jpf",
        "jpx",
        "webp",
        "avif",
        "heic",
        "heif",
        "hif",
        "gif",
        "bmp",
    ]
)
MASTER_EXTENSIONS = frozenset(["tif", "tiff", "ptif", "ptiff", "btf", "tf8", "jp2", "j2k", "jpf", "jpx"])
NO_GROUPING = "none"

_WORD = re.compile(r"\d+|[^\W\d_]+")
# Words that say which version of a picture a file is, not which picture.
_ROLE = (
    r"(?:masters?|orig|original[se]?|media|derivat(?:e|ives?)?|access|web|thumbs?|thumbnails?|previews?|"
    r"nutzung(?:skopien?)?|vorschau|"
    r"tiff?s?|jpe?gs?|jp2|png|max|min|default|images|(?:hi|high|lo|low)[-_]?res|\d+ ?(?:dpi|px))"
)
_MASTER_WORD = re.compile(r"(?<![^\W_])(?:masters?|orig|original[se]?)(?![^\W_])")
_ROLE_FOLDER = re.compile(rf"{_ROLE}|archiv(?:master|kopien?)?")
_ROLE_AFFIXES = re.compile(rf"^(?:master|orig)[_-](?=.)|(?<=.)(?:[_.-]{_ROLE}|_pm|_ac)+$")
_SIDE = re.compile(r"(.+?)(?:[_. -]+|(?<=\d))([rv]|recto|verso|front|back|[vr]s|(?:vorder|rück|rueck)seite)")
_BACK_SIDES = ("v", "verso", "back", "rs", "rückseite", "rueckseite")
_PAGE_WORD = r"(?:p|page|s|seite|bl|blatt|teil|part|sheet|fol)"
_NUMBERED = re.compile(rf"(.+?)(?:_+\d+|_[a-z]|[. -]0\d+|[_. -]+{_PAGE_WORD}[_. -]?\d+)")
_BREAK = re.compile(r"(?<=[^\W_])[\W_]")
_PAGE_OF_FILE = re.compile(r"(.+)#(?:page=)?(\d{1,6})")
_BACKSLASH = re.compile(r"\\(?!x[89a-f][0-9a-f])")  # Not one that `printable` wrote.
_LEADING_ZEROS = re.compile(r"\b0+(?=\d)")
_SHORTEST_PREFIX, _MOST_PREFIXES = 4, 6


class Fit(IntEnum):
    """How a record means a picture. From `FOLLOWED` on it describes it; below that it can only restrict."""

    GONE = 0  # Not a link: the name of a file that is gone, kept so that a rescan gets its id.
    NAMESAKE = 1  # The record finds nothing else, and this picture's name is close.
    POSSIBLE = 2  # The record could mean it, unless it has a row of its own.
    AMBIGUOUS = 3  # The record could mean it as well as any other.
    FORMER = 4  # The record meant it, until another file took the name.
    ABOVE = 5  # The record names a folder further up.
    FOLLOWED = 6  # The record meant it before it was renamed.
    FOLDER = 7  # The record names its folder.
    PART = 8  # Its name is the record's, with a side or a page number after it.
    FILE = 9
    PAGE = 10  # The record names this one page of a file.


class Meaning(NamedTuple):
    """A key that finds a file. `place` is the whole path of what the key names: the file or its object."""

    key: str
    fit: Fit
    place: str


class Lookup(NamedTuple):
    key: str
    page: int = 0


class FileName(NamedTuple):
    """A path in lower case, taken apart."""

    folder: str
    stem: str
    extension: str

    @classmethod
    def of(cls, path: str) -> "FileName":
        path = path.lower() if path.isascii() else unicodedata.normalize("NFC", path.casefold())
        folder, _, name = _BACKSLASH.sub("/", path).rstrip("/").rpartition("/")
        stem, dot, extension = name.rpartition(".")
        if dot and extension in PICTURE_EXTENSIONS:
            return cls(folder, stem, extension)
        return cls(folder, name, "")

    @property
    def plain_stem(self) -> str:
        return _ROLE_AFFIXES.sub("", self.stem)

    @property
    def place(self) -> str:
        """The same for a master and its derivatives."""
        return _tails(self.folder)[0] + words(self.plain_stem)

    def spells(self, file: "FileName") -> bool:
        """Whether this name, as far as it goes, is the file's to the letter."""
        is_in_folder = f"/{file.folder}".endswith(f"/{self.folder}".rstrip("/"))
        return is_in_folder and self.stem == file.stem and self.extension in ("", file.extension)


def is_master_of(master: FileName, derivative: FileName) -> bool:
    """Whether the names say so: by an archival format, or by a word such as "master" that only one has."""
    formats = [name.extension in MASTER_EXTENSIONS for name in (master, derivative)]
    marks = [len(_MASTER_WORD.findall(f"{name.folder}/{name.stem}")) for name in (master, derivative)]
    return master.place == derivative.place and (formats[0] > formats[1] or marks[0] > marks[1])


def words(text: str) -> str:
    return " ".join(_WORD.findall(text)) or text


@lru_cache(maxsize=4096)
def _folders(folder: str) -> tuple[str, ...]:
    parts = (part for part in folder.split("/") if part.strip(".") and not _ROLE_FOLDER.fullmatch(part))
    return tuple(words(_ROLE_AFFIXES.sub("", part)) for part in parts)


@lru_cache(maxsize=4096)
def _tails(folder: str) -> tuple[str, ...]:
    """What may stand before a file's name: all its folders, then one fewer, down to none."""
    folders = _folders(folder)
    return tuple("".join(f"{part} " for part in folders[start:]) for start in range(len(folders) + 1))


def _keys_of(name: str, folder: str, fit: Fit) -> list[Meaning]:
    tails = _tails(folder)
    place = tails[0] + name
    return [Meaning(f"/{place}", fit, place), *(Meaning(tail + name, fit, place) for tail in tails)]


@lru_cache(maxsize=4096)
def _folder_meanings(folder: str) -> tuple[Meaning, ...]:
    folders = _folders(folder)
    found = []
    for depth, name in enumerate(folders, 1):
        fit = Fit.FOLDER if depth == len(folders) else Fit.ABOVE
        found += _keys_of(name, "/".join(folders[: depth - 1]), fit)
    return tuple(found)


def _bases(stem: str) -> Iterator[str]:
    """The object's name within a picture's: `p-7_001_r` gives `p-7_001`, then `p-7`."""
    for pattern in (_SIDE, _NUMBERED):
        if found := pattern.fullmatch(stem):
            stem = found[1]
            yield words(stem)


def _prefixes(stem: str) -> list[str]:
    """What a name such as `p-7 (copy)` starts with. A lone letter or two would name half a collection."""
    starts = [stem[: found.start()] for found in _BREAK.finditer(stem)]
    telling = [start for start in starts if len(start) >= _SHORTEST_PREFIX or start[-1].isdigit()]
    return [words(start) for start in telling[:_MOST_PREFIXES] + telling[-1:]]


def meanings(path: str, group: str = "") -> list[Meaning]:
    """Every key that finds this file. `group` is the keeper's own pattern for an object's name."""
    name = FileName.of(path)
    stem = name.plain_stem
    key = words(stem)
    bases = list(_bases(stem))
    found = [*_keys_of(key, name.folder, Fit.FILE), *_folder_meanings(name.folder)]
    for base in bases:
        found += _keys_of(base, name.folder, Fit.PART)
    if grouped := group_name(path, group):
        place = FileName.of(grouped).place
        found += [Meaning(one, Fit.PART, place) for one in (place, FileName.of(grouped.split("/")[-1]).place)]
    found += [Meaning(start, Fit.POSSIBLE, "") for start in _prefixes(stem) if start not in bases]
    # A spreadsheet drops a number's leading zeros.
    for padded in (key, *bases[-1:], *_folders(name.folder)[-1:]):
        if (short := without_zeros(padded)) != padded:
            found.append(Meaning(short, Fit.NAMESAKE, ""))
    return found


def other_sides(name: FileName) -> list[str]:
    """The key that finds both sides of the sheet, if this is the name of one."""
    side = _SIDE.fullmatch(name.plain_stem)
    return [words(side[1])] if side else []


def without_zeros(key: str) -> str:
    return _LEADING_ZEROS.sub("", key)


def lookups(name: str) -> Iterator[Lookup]:
    """The keys that a record's name may stand for, from the likeliest to the least."""
    file_name = FileName.of(name)
    key = words(file_name.plain_stem)
    tails = _tails(file_name.folder)
    yield Lookup(tails[0] + key)
    if "#" in name and (paged := _PAGE_OF_FILE.fullmatch(name)):
        yield from (Lookup(lookup.key, int(paged[2])) for lookup in lookups(paged[1]))
        return
    # A longer path, from another computer. But the 2005 of the shelf mark F/64/2005 is no file's name.
    for tail in tails[1:]:
        if tail or file_name.extension or not key.replace(" ", "").isdigit():
            yield Lookup(f"/{tail}{key}")


def group_name(path: str, group: str) -> str:
    """What the keeper's pattern captures in the path, or else in the file's name."""
    if group in ("", NO_GROUPING):
        return ""
    found = re.search(group, path) or re.search(group, path.rpartition("/")[2])
    if not found:
        return ""
    return found.groupdict().get("object") or next(filter(None, found.groups()), found[0])


def sheet_of(path: str, source: int, *, has_pages: bool, group: str) -> str | None:
    """The same for pictures that belong together whatever the records say. None: it stands alone."""
    if grouped := group_name(path, group):
        return f"group {grouped}"
    if has_pages:
        return f"pages {source} {path}"
    name = FileName.of(path)
    if side := _SIDE.fullmatch(name.plain_stem):
        return f"sides {source} {_tails(name.folder)[0]}{words(side[1])}"
    return None


def position_of(path: str, page: int) -> int:
    """A number that puts an object's page 2 before its page 10, and a front before its back."""
    stem = FileName.of(path).plain_stem
    side = _SIDE.fullmatch(stem)
    sheet = side[1] if side else stem
    numbered = _NUMBERED.fullmatch(sheet)
    # Only a page number counts, not the 7 of the shelf mark P-7.
    suffix = sheet[numbered.end(1) :] if numbered else sheet if sheet.isdecimal() else ""
    number = page or int("".join(filter(str.isdecimal, suffix))[-8:] or 0)
    return 2 * number + bool(side and side[2] in _BACK_SIDES)


def printable(path: bytes) -> str:
    """A file name as text. Bytes that aren't UTF-8 show as `\\xe4`, so distinct names stay distinct."""
    return path.decode(errors="backslashreplace")
