"""Everything that can be asked, apart from the uploaded pictures. Every interface validates with this."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from litfass.errors import QueryError

T = TypeVar("T")

MAX_TOP = 1000
MAX_OFFSET = 20_000
MAX_EXAMPLES = 100

Several = Annotated[list[T], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class Query(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_max_length=500, str_strip_whitespace=True)

    item: Several[str] = Field([], max_length=MAX_EXAMPLES, description="Ids of items to find more like.")
    top: int = Field(24, ge=1, le=MAX_TOP, description="How many results to return.")
    offset: int = Field(0, ge=0, le=MAX_OFFSET, description="How many results to skip.")
    descriptor: str = Field(
        "", description="What to compare by: a descriptor's name, or a blend such as `lbp@1+ccv@2`."
    )
    identify: bool = Field(True, description="Whether to look for verified copies of the picture.")
    centre: bool = Field(False, description="Subtract the collection's mean from every vector.")
    rerank: bool = Field(False, description="Expand the query with its nearest neighbours.")
    fold: bool = Field(False, description="Show each group of copies as one result.")

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """None means that a value wasn't given."""
        try:
            return cls.model_validate({name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            message = problem["msg"].removeprefix("Value error, ")
            raise QueryError(
                ": ".join([*map(str, problem["loc"][:1]), message[0].lower() + message[1:]])
            ) from None
