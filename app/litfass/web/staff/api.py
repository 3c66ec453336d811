"""The API's routes for the staff."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from flask import Blueprint, g
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from litfass.catalogue.levels import Level
from litfass.errors import ChangeError
from litfass.search.reasons import in_words, reasons_for
from litfass.web.context import view
from litfass.web.openapi import documented
from litfass.web.staff.common import LONGEST_REASON, editor, picture_of
from litfass.web.uploads import read_small_body

blueprint = Blueprint("api", __name__)


class LevelRequest(BaseModel):
    """The reason is kept in the log."""

    model_config = ConfigDict(extra="forbid")

    level: Literal["public", "thumbnail", "reading-room", "staff"]
    reason: str = Field("", max_length=LONGEST_REASON)


@dataclass(frozen=True)
class ItemAccess:
    """`why` has each reason for a restriction."""

    id: str
    level: str
    why: list[str]


@blueprint.get("/api/items/<item_id>/access")
@documented(ItemAccess, needs_token=True)
def read_access(item_id: str) -> dict[str, Any]:
    """An item's access level, and its reasons."""
    (reasons,) = reasons_for(view().snapshot, [view().row_of(item_id)])
    return asdict(ItemAccess(reasons.id, reasons.level.label, in_words(reasons)))


@blueprint.put("/api/items/<item_id>/access")
@documented(ItemAccess, body=LevelRequest, needs_token=True)
def set_access(item_id: str) -> dict[str, Any]:
    """Set the level of an item's whole object. It needs an editor."""
    try:
        asked = LevelRequest.model_validate_json(read_small_body())
    except ValidationError as error:
        problem = error.errors()[0]
        where = problem["loc"][0] if problem["loc"] else 'the body must be JSON such as {"level": "staff"}'
        raise ChangeError(f"{where}: {problem['msg']}") from None
    editor().set_level([picture_of(view().item(item_id))], Level.parse(asked.level), asked.reason)
    g.pop("view")
    return read_access(item_id)
