"""Everything known about an item, private columns included, kept under its id.

There are two layers. `harvested` is what the source says, and is replaced whole. `own` comes from
tables and OCR, is merged column by column, and wins.
"""

import json
import sqlite3
from collections.abc import Mapping
from typing import Literal, TypeAlias

Layer: TypeAlias = Literal["harvested", "own"]
Fields: TypeAlias = dict[str, str]


def write_descriptions(db: sqlite3.Connection, described: Mapping[int, Fields], layer: Layer) -> list[int]:
    """Returns the rows whose description changed."""
    found = db.execute(
        f"SELECT row, items.id, {layer} FROM json_each(?) JOIN items ON row = value "
        "LEFT JOIN descriptions ON descriptions.id = items.id ORDER BY items.id",
        (json.dumps(list(described)),),
    ).fetchall()
    changed = []
    for row, item_id, stored in found:
        old = json.loads(stored) if stored else {}
        new = {
            key: value
            for key, value in (old | described[row] if layer == "own" else described[row]).items()
            if value
        }
        if new != old:
            changed.append((row, item_id, json.dumps(new)))
    db.executemany(
        f"INSERT INTO descriptions (id, {layer}) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET {layer} = ?2",
        (values[1:] for values in changed),
    )
    return [row for row, _, _ in changed]


def merged(harvested: str | None, own: str | None) -> Fields:
    return {**(json.loads(harvested) if harvested else {}), **(json.loads(own) if own else {})}


def read_column(db: sqlite3.Connection, column: str) -> dict[int, str]:
    """A column's value for each current row that has one, whether or not it is public."""
    found = db.execute("SELECT row, harvested, own FROM items JOIN descriptions USING (id) WHERE NOT retired")
    return {row: value for row, *layers in found if (value := merged(*layers).get(column))}
