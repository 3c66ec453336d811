"""One folder: a SQLite catalogue, the decisions, one .npy matrix a descriptor, previews and indexes."""

from litfass.store.database import locate_store
from litfass.store.files import FileState, NewFile, Page
from litfass.store.previews import PreviewSize, render_previews
from litfass.store.reader import StoreReader
from litfass.store.snapshot import Snapshot
from litfass.store.state import Configuration, IndexPart, MatrixRecord, SourceRecord

__all__ = [
    "Configuration",
    "FileState",
    "IndexPart",
    "MatrixRecord",
    "NewFile",
    "Page",
    "PreviewSize",
    "Snapshot",
    "SourceRecord",
    "StoreReader",
    "locate_store",
    "render_previews",
]
