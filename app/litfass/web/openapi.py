"""The API's description, generated from the model that validates requests and the classes of the answer."""

from functools import cache
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from litfass.search import Answer, Query
from litfass.store import Item

_ERROR = {
    "type": "object",
    "required": ["error"],
    "properties": {
        "error": {
            "type": "object",
            "required": ["code", "message"],
            "properties": {"code": {"type": "string"}, "message": {"type": "string"}},
        }
    },
}


def _responses(schema: dict[str, Any]) -> dict[str, Any]:
    def response(description: str, content: dict[str, Any]) -> dict[str, Any]:
        return {"description": description, "content": {"application/json": {"schema": content}}}

    return {
        "200": response("The answer.", schema),
        "default": response("An error that names its cause.", _reference("Error")),
    }


def _reference(name: str) -> dict[str, Any]:
    return {"$ref": f"#/components/schemas/{name}"}


@cache
def description() -> dict[str, Any]:
    fields = Query.model_json_schema()["properties"]
    schemas = TypeAdapter(Answer | Item).json_schema(ref_template="#/components/schemas/{model}")["$defs"]
    for schema in schemas.values():
        schema["properties"].pop("row", None)
        schema["required"] = list(schema["properties"])
    parameters = [
        {"name": name, "in": "query", "description": schema["description"], "schema": schema}
        for name, schema in fields.items()
    ]
    pictures = {
        "type": "array",
        "items": {"type": "string", "format": "binary"},
        "description": "Pictures to search with.",
    }
    upload = {
        "content": {"multipart/form-data": {"schema": {"type": "object", "properties": {"image": pictures}}}}
    }
    search = {"parameters": parameters, "responses": _responses(_reference("Answer"))}
    item_id = {
        "name": "id",
        "in": "path",
        "required": True,
        "schema": {"type": "string", "pattern": "^[a-z2-7]{12}$"},
    }
    health = {"type": "object", "properties": {"status": {"const": "ok"}, "items": {"type": "integer"}}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Litfass", "version": version("litfass")},
        "servers": [{"url": "../"}],
        "paths": {
            "/api/search": {
                "get": {"operationId": "search", "summary": "Search without an upload.", **search},
                "post": {
                    "operationId": "searchWithPictures",
                    "summary": "Search. Each parameter may also be a form field.",
                    "requestBody": upload,
                    **search,
                },
            },
            "/api/items/{id}": {
                "get": {
                    "operationId": "item",
                    "summary": "One item.",
                    "parameters": [item_id],
                    "responses": _responses(_reference("Item")),
                }
            },
            "/healthz": {
                "get": {
                    "operationId": "health",
                    "summary": "Whether the store can be read.",
                    "responses": _responses(health),
                }
            },
        },
        "components": {"schemas": {**schemas, "Error": _ERROR}},
    }
