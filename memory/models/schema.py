"""A pydantic model as the JSON Schema that strict servers take, and the check of a reply."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from pydantic import BaseModel, model_validator
from pydantic_core import PydanticCustomError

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


def held_to(name: str) -> Any:
    """A validator for a reply's model: the reply must follow the named file of schemas/.

    Pydantic alone would take "yes" for true, and fields that are not the model's to write.
    A field with a default may be missing, as it often is where a server ignores the schema.
    """

    def check(reply: object) -> object:
        for error in _validator(name).iter_errors(reply):
            if error.validator != "required":
                # The keyword alone, since the error's message quotes the user's text.
                raise PydanticCustomError(error.validator, "The reply breaks its schema.")
        return reply

    return model_validator(mode="before")(staticmethod(check))


@cache
def _validator(name: str) -> Any:
    from jsonschema import Draft202012Validator

    return Draft202012Validator(json.loads((files("yester.schemas") / name).read_bytes()))
