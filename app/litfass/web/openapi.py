"""The API's description, generated from its routes, the model that validates queries and the answers' classes."""

import inspect
import operator
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce
from importlib.metadata import version
from typing import Any, TypeAlias, TypeVar

from flask import Flask
from pydantic import TypeAdapter
from pydantic.alias_generators import to_camel
from werkzeug.routing import Rule

from litfass.search import Query

Json: TypeAlias = dict[str, Any]
Route = TypeVar("Route", bound=Callable[..., Any])

_SCHEMAS = "#/components/schemas/"
_IMPLIED_METHODS = {"HEAD", "OPTIONS"}
# By their names in the routes.
_PATH_PARAMETERS: dict[str, Json] = {
    "item_id": {
        "name": "id",
        "in": "path",
        "required": True,
        "description": "An item's id or shelf mark.",
        "schema": {"type": "string", "minLength": 1},
    }
}
_PICTURES = {
    "type": "array",
    "items": {"type": "string", "format": "binary"},
    "description": "Pictures to search with.",
}
_UPLOAD = {
    "content": {"multipart/form-data": {"schema": {"type": "object", "properties": {"image": _PICTURES}}}}
}
_ERROR = {
    "type": "object",
    "required": ["error"],
    "properties": {
        "error": {
            "type": "object",
            "required": ["code", "message"],
            "properties": {
                "code": {"type": "string"},
                "message": {"type": "string"},
                "reason": {"type": "string"},
                "parameters": {"type": "object"},
            },
        }
    },
}


@dataclass(frozen=True)
class _Operation:
    name: str
    summary: str
    response: type
    takes_query: bool
    takes_pictures: bool
    body: type | None
    needs_token: bool


def documented(
    response: type,
    *,
    takes_query: bool = False,
    takes_pictures: bool = False,
    body: type | None = None,
    needs_token: bool = False,
) -> Callable[[Route], Route]:
    """Put a route into the OpenAPI document, under its function's name and its docstring's first line.

    Args:
        response: The dataclass whose fields the route answers with.
        takes_query: Whether the fields of `Query` are its parameters.
        takes_pictures: Whether it accepts uploads.
        body: The model of the JSON that it takes.
        needs_token: Whether it is for the staff.
    """

    def mark(route: Route) -> Route:
        summary = (inspect.getdoc(route) or "").partition("\n")[0]
        name = to_camel(route.__name__)
        vars(route)["operation"] = _Operation(
            name, summary, response, takes_query, takes_pictures, body, needs_token
        )
        return route

    return mark


@cache
def document(app: Flask) -> Json:
    """Describe the app's documented routes in OpenAPI 3.1."""
    paths: dict[str, Json] = defaultdict(dict)
    responses = []
    for rule in app.url_map.iter_rules():
        operation: _Operation | None = getattr(app.view_functions[rule.endpoint], "operation", None)
        if operation is None:
            continue
        responses.append(operation.response)
        for method in sorted((rule.methods or set()) - _IMPLIED_METHODS):
            paths[_path(rule)][method.lower()] = _describe(rule, operation)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Litfass", "version": version("litfass")},
        "servers": [{"url": "../"}],
        "paths": dict(paths),
        "components": {
            "schemas": {**_schemas(responses), "Error": _ERROR},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _path(rule: Rule) -> str:
    """Turn `/api/items/<item_id>` into `/api/items/{id}`."""
    return re.sub(r"<(?:[^>]*:)?(\w+)>", lambda found: f"{{{_PATH_PARAMETERS[found[1]]['name']}}}", rule.rule)


def _describe(rule: Rule, operation: _Operation) -> Json:
    description: Json = {"operationId": operation.name, "summary": operation.summary}
    parameters = [_PATH_PARAMETERS[name] for name in sorted(rule.arguments)]
    if operation.takes_query:
        parameters += [
            {"name": name, "in": "query", "description": schema["description"], "schema": schema}
            for name, schema in Query.model_json_schema()["properties"].items()
        ]
    if parameters:
        description["parameters"] = parameters
    if operation.takes_pictures:
        description["requestBody"] = _UPLOAD
    if operation.body:
        schema = TypeAdapter(operation.body).json_schema()
        description["requestBody"] = {"required": True, "content": {"application/json": {"schema": schema}}}
    if operation.needs_token:
        description["security"] = [{"token": []}]
    description["responses"] = {
        "200": _response("The answer.", operation.response.__name__),
        "default": _response("An error that names its cause.", "Error"),
    }
    return description


def _response(description: str, schema: str) -> Json:
    return {
        "description": description,
        "content": {"application/json": {"schema": {"$ref": _SCHEMAS + schema}}},
    }


def _schemas(responses: list[type]) -> dict[str, Json]:
    """Describe these classes and all that they contain. An answer has every field but an item's row."""
    adapter: TypeAdapter[Any] = TypeAdapter(reduce(operator.or_, responses))
    schemas: dict[str, Json] = adapter.json_schema(ref_template=_SCHEMAS + "{model}")["$defs"]
    for schema in schemas.values():
        schema["properties"].pop("row", None)
        schema["required"] = list(schema["properties"])
    return schemas
