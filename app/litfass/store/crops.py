"""Each item's crop: the one that was found, and the one that its vectors and lettering were made with."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from litfass.images.crop import Crop, read_crop, write_crop
from litfass.store.database import Database, listed


class ItemCrops(NamedTuple):
    found: Crop | None = None
    applied: Crop | None = None


def read_crops(db: Database, serials: Iterable[int]) -> dict[int, ItemCrops]:
    """Only for those items that have either."""
    found = db.execute(
        "SELECT serial, found, applied FROM json_each(?) JOIN crops ON serial = value", listed(serials)
    )
    return {serial: ItemCrops(*map(read_crop, texts)) for serial, *texts in found}


def has_crops(db: Database) -> bool:
    return bool(db.execute("SELECT 1 FROM crops LIMIT 1").fetchall())


def unapplied(db: Database, *, cropping: bool) -> list[int]:
    """The current items whose vectors were made with another crop than they get by themselves."""
    differs = "found != applied" if cropping else "applied != ''"
    query = f"SELECT serial FROM crops CROSS JOIN items USING (serial) WHERE {differs} AND NOT retired"
    return [serial for (serial,) in db.execute(query)]


def put_found(db: Database, crops: Mapping[int, Crop]) -> None:
    """An item keeps the crop that was first found for it."""
    db.executemany(
        "INSERT INTO crops (serial, found, applied) VALUES (?1, ?2, '') "
        "ON CONFLICT (serial) DO UPDATE SET found = ?2 WHERE found = ''",
        ((serial, write_crop(crop)) for serial, crop in crops.items()),
    )


def put_applied(db: Database, crops: Mapping[int, Crop | None]) -> None:
    db.executemany(
        "INSERT INTO crops (serial, found, applied) VALUES (?1, '', ?2) "
        "ON CONFLICT (serial) DO UPDATE SET applied = ?2",
        ((serial, write_crop(crop)) for serial, crop in crops.items()),
    )
