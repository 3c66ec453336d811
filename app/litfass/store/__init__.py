"""One folder: a SQLite catalogue, one .npy matrix a descriptor, previews and derived indexes."""

from litfass.store.catalogue import KEYPOINTS, MAP, Item, MatrixRecord, locate_store
from litfass.store.previews import PreviewSize, render_previews
from litfass.store.reader import Snapshot, StoreReader
from litfass.store.writer import FileState, NewItem, StoreWriter

__all__ = [
    "KEYPOINTS",
    "MAP",
    "FileState",
    "Item",
    "MatrixRecord",
    "NewItem",
    "PreviewSize",
    "Snapshot",
    "StoreReader",
    "StoreWriter",
    "locate_store",
    "render_previews",
]
