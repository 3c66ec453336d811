"""Show a decoder a file with a few bytes changed, without copying it."""

import io
from collections.abc import Mapping
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


def patched(file: BinaryIO, patches: Mapping[int, bytes]) -> BinaryIO:
    """A read-only view of `file` in which each patch replaces the bytes at its offset.

    A patch that starts at the end of the file lengthens it. Closing the view leaves `file` open.
    """
    return io.BufferedReader(_PatchedFile(file, patches))


def file_size(file: BinaryIO) -> int:
    """The length of a file, whose position stays as it is."""
    position = file.tell()
    size = file.seek(0, io.SEEK_END)
    file.seek(position)
    return size


class _PatchedFile(io.RawIOBase):
    def __init__(self, file: BinaryIO, patches: Mapping[int, bytes]) -> None:
        self._file = file
        self._patches = patches
        self._size = max([file_size(file), *(offset + len(patch) for offset, patch in patches.items())])
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def fileno(self) -> int:
        """The unpatched file's descriptor. Without one, Pillow copies a whole TIFF for each page."""
        return self._file.fileno()

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        self._position = origin + offset
        return self._position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        target = memoryview(buffer).cast("B")
        start = self._position
        end = min(start + len(target), self._size)
        if end <= start:
            return 0
        self._file.seek(start)
        target[: end - start] = self._file.read(end - start).ljust(end - start, b"\0")
        for offset, patch in self._patches.items():
            first = max(start, offset)
            last = min(end, offset + len(patch))
            if first < last:
                target[first - start : last - start] = patch[first - offset : last - offset]
        self._position = end
        return end - start
