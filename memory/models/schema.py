"""A pydantic model as the JSON Schema that strict servers take."""

from functools import cache
from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

# Some servers reject bounds, formats and defaults. The reply is held to them locally instead.
# A list's length is bounded only for a model that has shown that it needs it.
_PORTABLE = ("type", "enum", "const", "description", "maxItems")


@cache
def strict_schema(model: type[BaseModel]) -> Schema:
    """Every field is required, and no other field is allowed."""
    return _strict(model.model_json_schema(union_format="any_of"))


def _strict(schema: Schema) -> Schema:
    if "$ref" in schema:
        return {"$ref": schema["$ref"]}
    strict = {key: schema[key] for key in _PORTABLE if key in schema}
    if "items" in schema:
        strict["items"] = _strict(schema["items"])
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        strict["anyOf"] = [_strict(choice) for choice in choices]
    for key in ("properties", "$defs"):
        if key in schema:
            strict[key] = {name: _strict(part) for name, part in schema[key].items()}
    if "properties" in schema:
        strict |= {"required": list(schema["properties"]), "additionalProperties": False}
    return strict
