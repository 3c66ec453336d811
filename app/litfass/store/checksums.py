"""Checksums of the derived files, by which `litfass verify` tells damage that would not otherwise show."""

from collections.abc import Sequence
from pathlib import Path

import xxhash

from litfass.store.matrix import header, sync
from litfass.store.state import MatrixRecord

_CHECKSUM_FILE = "checksum"


def _folder_checksum(folder: Path) -> bytes:
    digest = xxhash.xxh3_64()
    for path in sorted(folder.iterdir()):
        if path.name != _CHECKSUM_FILE and not path.is_dir():
            with path.open("rb") as file:
                while chunk := file.read(2**20):
                    digest.update(chunk)
    return digest.hexdigest().encode()


def write_folder_checksum(folder: Path) -> None:
    """Record what a finished folder holds, and make it survive a power cut. A subfolder has its own record."""
    for subfolder in filter(Path.is_dir, folder.iterdir()):
        write_folder_checksum(subfolder)
    (folder / _CHECKSUM_FILE).write_bytes(_folder_checksum(folder))
    for path in (*folder.iterdir(), folder, folder.parent):
        sync(path)


def is_intact(folder: Path) -> bool:
    file = folder / _CHECKSUM_FILE
    if not file.exists() or file.read_bytes() != _folder_checksum(folder):
        return False
    return all(map(is_intact, filter(Path.is_dir, folder.iterdir())))


def intact_rows(store: Path, record: MatrixRecord, checksums: Sequence[tuple[int, bytes]]) -> int:
    """How many rows from the start are as they were written. Each batch has its end and its checksum."""
    rows = 0
    expected = header(record.dtype, record.rows, record.length)
    if (store / record.file).exists():
        with (store / record.file).open("rb") as file:
            if file.read(len(expected))[:10] == expected[:10]:
                for stop, checksum in checksums:
                    if xxhash.xxh3_64_digest(file.read((stop - rows) * record.row_bytes)) != checksum:
                        break
                    rows = stop
    return rows
