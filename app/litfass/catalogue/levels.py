"""The four access levels, and the audiences that they are judged for."""

from enum import IntEnum
from typing import Literal, Self, TypeAlias

from litfass.errors import OptionError

Audience: TypeAlias = Literal["public", "reading-room", "staff"]

# The long side in which all but the staff see a picture, unless the keeper sets another.
PUBLIC_PIXELS = 1024


class Level(IntEnum):
    """A larger level is stricter."""

    PUBLIC = 0
    THUMBNAIL = 1  # The public sees the record, and at most 400 pixels.
    READING_ROOM = 2
    STAFF = 3

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")

    @classmethod
    def parse(cls, label: str) -> Self:
        for level in cls:
            if level.label == label.strip().lower():
                return level
        raise OptionError.unknown("access level", label, [level.label for level in cls])


def strictest_visible(audience: str) -> Level:
    """The strictest level whose pictures the audience finds."""
    levels = {"public": Level.THUMBNAIL, "reading-room": Level.READING_ROOM, "staff": Level.STAFF}
    if audience not in levels:
        raise OptionError.unknown("audience", audience, levels)
    return levels[audience]
