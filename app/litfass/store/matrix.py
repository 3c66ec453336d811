"""A plain .npy file that grows in place. Only the rows that the catalogue has committed count."""

import io
import os
import shutil
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import xxhash
from numpy.typing import NDArray

from litfass.errors import StoreError
from litfass.store.state import MatrixRecord

# Of shape (rows, length): float32 vectors, or the bytes of keypoints.
Matrix: TypeAlias = NDArray[Any]


def header(dtype: str, rows: int, length: int) -> bytes:
    """NumPy pads the header so that its length doesn't depend on the number of rows."""
    buffer = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        buffer, {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": (rows, length)}
    )
    return buffer.getvalue()


@cache
def _header_bytes(dtype: str, length: int) -> int:
    return len(header(dtype, 0, length))


def committed_bytes(record: MatrixRecord) -> int:
    return _header_bytes(record.dtype, record.length) + record.rows * record.row_bytes


def _check_whole(file: Path, record: MatrixRecord) -> None:
    if not file.exists() or file.stat().st_size < committed_bytes(record):
        raise StoreError(f"the matrix {record.file} is missing or cut short: run `litfass verify`")


def map_matrix(store: Path, record: MatrixRecord) -> Matrix:
    """Map the committed rows read-only: every process shares the one copy in the page cache."""
    shape = (record.rows, record.length)
    if record.rows == 0:
        return np.empty(shape, record.dtype)
    _check_whole(store / record.file, record)
    return np.asarray(
        np.memmap(store / record.file, record.dtype, "r", _header_bytes(record.dtype, record.length), shape)
    )


def append_rows(store: Path, record: MatrixRecord, rows: Matrix) -> bytes:
    """Write after the committed rows, over whatever a crash left there, and sync. Returns their checksum.

    The header never claims more than the file holds, so `np.load` works at every moment.
    """
    path = store / record.file
    if record.rows == 0:
        write_atomically(path, header(record.dtype, 0, record.length))
    _check_whole(path, record)
    with path.open("r+b") as file:
        file.seek(committed_bytes(record))
        file.write(content := np.ascontiguousarray(rows, record.dtype).tobytes())
        end = file.tell()
        file.seek(0)
        file.write(header(record.dtype, record.rows + len(rows), record.length))
        file.truncate(end)
        os.fsync(file.fileno())
    return xxhash.xxh3_64_digest(content)


def discard_uncommitted(store: Path, record: MatrixRecord) -> None:
    path = store / record.file
    if path.exists() and path.stat().st_size > committed_bytes(record):
        append_rows(store, record, np.empty((0, record.length)))


def replace_with_copy(path: Path) -> None:
    """Give a file a new inode, so that it can be cut without harm to whoever has the old one mapped."""
    copy = path.with_name(path.name + ".partial")
    shutil.copyfile(path, copy)
    sync(copy)
    copy.replace(path)


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    partial = path.with_name(path.name + ".partial")
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
    sync(path.parent)


def sync(path: Path) -> None:
    """Make a file's content, or a folder's entries, survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
