"""Find the picture that a catalogue row means, however the row spells its name."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

from litfass.sources.folder import PICTURE_EXTENSIONS

T = TypeVar("T")

_EXTENSIONS = {extension.decode() for extension in PICTURE_EXTENSIONS}


def _split(name: str) -> tuple[str, str]:
    """The comparable path without its extension, and the extension."""
    name = unicodedata.normalize("NFC", name.casefold()).replace("\\", "/").replace("\xa0", " ")
    if "//" in name or "./" in name or name.startswith("/"):
        name = "/".join(part for part in name.split("/") if part not in ("", ".", ".."))
    stem, dot, extension = name.rpartition(".")
    return (stem, extension) if dot and extension in _EXTENSIONS else (name, "")


class FileNames(Generic[T]):
    def __init__(self, files: Iterable[tuple[str, T]]) -> None:
        self._by_path: dict[str, list[tuple[str, T]]] = defaultdict(list)
        self._by_tail: dict[int, dict[str, list[tuple[str, T]]]] = {}
        for file in files:
            self._by_path[_split(file[0])[0]].append(file)

    def find(self, name: str) -> list[tuple[str, T]]:
        """The files that fit best. More than one means that the name is ambiguous."""
        stem, extension = _split(name)
        found = self._by_path.get(stem) or self._ending_with(stem)
        while not found and "/" in stem:  # The row may give a longer path, from another computer.
            stem = stem.partition("/")[2]
            found = self._by_path.get(stem, [])
        if len(found) > 1:
            found = [file for file in found if _split(file[0])[1] == extension] or found
            found = [file for file in found if file[0] == name.replace("\\", "/")] or found
        return found

    def _ending_with(self, stem: str) -> list[tuple[str, T]]:
        depth = stem.count("/") + 1
        if depth not in self._by_tail:
            tails = self._by_tail[depth] = defaultdict(list)
            for path, files in self._by_path.items():
                if path.count("/") >= depth:
                    tails["/".join(path.split("/")[-depth:])] += files
        return self._by_tail[depth].get(stem, [])
