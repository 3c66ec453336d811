"""What an editor changes. Each change is one batch in the log, and holds from the next request on."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import xxhash

from litfass.catalogue.decisions import new_key
from litfass.catalogue.edits import Action, Edit, PictureName, objects_of
from litfass.catalogue.fields import LETTERING, SEPARATOR, displayed, values_of
from litfass.catalogue.levels import Level
from litfass.errors import ChangeError, NotFoundError
from litfass.images.crop import Crop, write_crop
from litfass.indexing.decisions import add_copies, as_one_batch, named_pictures
from litfass.indexing.levels import keeping_levels, leveling, tightening, whole_objects
from litfass.staff import background
from litfass.staff.records import correctable_columns, fields_of
from litfass.store import Snapshot, StoreReader, queries
from litfass.store.decisions import add_decisions
from litfass.store.staff.recropping import note_changed_crops
from litfass.store.staff.uncompared import add_uncompared

LONGEST_VALUE = 10_000

# The copies of so many pictures are found within the request. Those of more are found in the background.
_COMPARED_AT_ONCE = 10


class Editor:
    """Its methods take pictures' numbers in `snapshot`, and return the new batch."""

    def __init__(self, reader: StoreReader, snapshot: Snapshot, who: str) -> None:
        self._reader = reader
        self._snapshot = snapshot
        self._who = who

    def set_level(
        self, pictures: Sequence[int], level: Level, reason: str, *, may_lift: bool = True
    ) -> str | None:
        """Bring these pictures' objects to a level. Returns None if there is nothing to decide."""
        everyone = whole_objects(self._snapshot, pictures)
        if batch := self._repeated(everyone, level, reason):
            return batch
        decide = leveling if may_lift else tightening
        decisions = as_one_batch(decide(self._snapshot, everyone, level), reason=reason, who=self._who)
        if not decisions:
            return None
        add_decisions(self._snapshot.path, decisions)
        if level:
            if len(everyone) > _COMPARED_AT_ONCE:
                add_uncompared(self._snapshot.path, [decision.key for decision in decisions])
                background.start(self._snapshot.path)
            else:
                for decision in decisions:
                    add_copies(self._reader, decision)
        return decisions[0].batch

    def _repeated(self, pictures: set[int], level: Level, reason: str) -> str | None:
        """The log's last batch, if it did just this. After a double click, one undo must be enough."""
        access = self._snapshot.access
        for last in self._snapshot.log.decisions[-1:]:
            if (last.who, last.reason, last.level) == (self._who, reason, level) and all(
                picture in access.decisions
                and access.decisions[picture].batch == last.batch
                and access.levels[picture] == level
                for picture in pictures
            ):
                return last.batch
        return None

    def correct(self, picture: int, values: Mapping[str, str], reason: str = "") -> str | None:
        """Correct those of these fields that differ from what the picture has. Returns None if none does."""
        current = fields_of(self._snapshot, [picture])[picture]
        # Not those that are only joined to it, which must lose the correction if they leave again.
        (derived,) = objects_of(self._snapshot.edited.derived_members, [picture])
        mates = sorted(whole_objects(self._snapshot, [picture]).intersection(derived))
        allowed = correctable_columns(self._snapshot)
        batch = new_key()
        edits = []
        for column, typed in values.items():
            if column not in allowed:
                raise ChangeError(f"{column} can't be corrected: choose from {', '.join(allowed)}")
            if len(typed) > LONGEST_VALUE:
                raise ChangeError(f"a value can have at most {LONGEST_VALUE:,} characters")
            value = _as_cell(column, typed)
            was = current.get(column, "")
            if value != _as_cell(column, displayed(was)):
                about = [picture] if column == LETTERING else mates
                edits.append(
                    self._edit(
                        "correct", about, reason=reason, column=column, value=value, was=was, batch=batch
                    )
                )
        add_decisions(self._snapshot.path, edits)
        return batch if edits else None

    def join(self, picture: int, other: str, reason: str = "") -> str:
        """Append the object with this id, shelf mark or file name to the picture's."""
        own = whole_objects(self._snapshot, [picture])
        others = named_pictures(self._snapshot, other) - own
        if not self._names(sorted(others)):
            raise ChangeError(f"{other} is part of this object already, or its files are gone")
        return self._add(self._edit("join", [*sorted(own), *sorted(others)], reason=reason))

    def split(self, picture: int, reason: str = "") -> str:
        """Make a picture an object of its own. A level that came from a join is kept, by a decision."""
        snapshot = self._snapshot
        mates = whole_objects(snapshot, [picture])
        if len(mates) == 1:
            raise ChangeError("this picture is an object of its own already")
        edit = self._edit("split", [picture], reason=reason)
        after = queries.access_with(snapshot, [], [edit]).levels
        decisions = keeping_levels(
            snapshot, (one for one in mates if after[one] < snapshot.access.levels[one])
        )
        signed = [replace(one, who=self._who, reason=reason, batch=edit.batch) for one in decisions]
        add_decisions(snapshot.path, [edit, *signed])
        return edit.batch

    def crop(self, picture: int, crop: Crop | None) -> str:
        """None leaves the scan whole."""
        (name,) = self._names([picture])
        batch = self._add(self._edit("crop", [picture], value=write_crop(crop), content=name.digest))
        self._have_crops_followed()
        return batch

    def _have_crops_followed(self) -> None:
        note_changed_crops(self._snapshot.path)
        background.start(self._snapshot.path)

    def review(self, confirmed: Sequence[int], apart: Sequence[int]) -> str:
        """Settle a group of copies. The first of the `confirmed` is the best."""
        if len(confirmed) == 1:
            confirmed, apart = [], [*confirmed, *apart]
        return self._add(self._edit("review", confirmed, apart=self._names(apart)))

    def undo(self, batch: str) -> str:
        log = self._snapshot.whole_log
        if not any(entry.batch == batch for entry in (*log.decisions, *log.edits)):
            raise NotFoundError("the log has no such change")
        if batch in log.undone():
            raise ChangeError("this change has been undone already")
        # Two clicks at once give the same key, and so one entry.
        earlier = sum(edit.undoes == batch for edit in log.edits)
        key = xxhash.xxh3_128_hexdigest(f"{batch} {earlier}".encode())
        self._add(replace(self._edit("undo", [], undoes=batch), key=key, batch=key))
        if self._reader.snapshot().edited.crops != self._snapshot.edited.crops:
            self._have_crops_followed()
        return key

    def _names(self, pictures: Sequence[int]) -> list[PictureName]:
        return queries.picture_names(self._snapshot, pictures)

    def _edit(self, action: Action, pictures: Sequence[int], **details: Any) -> Edit:
        return Edit(action, self._names(pictures), who=self._who, **details)

    def _add(self, edit: Edit) -> str:
        add_decisions(self._snapshot.path, [edit])
        return edit.batch


def _as_cell(column: str, typed: str) -> str:
    """Lettering keeps its lines. Of creators and subjects there may be several."""
    if column == LETTERING:
        return "\n".join(filter(None, (" ".join(line.split()) for line in typed.splitlines())))
    text = " ".join(typed.split())
    return text if column in ("title", "date") else SEPARATOR.join(values_of(text))
