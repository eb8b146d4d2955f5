"""The OpenAPI document: parameters from the declared options, and answers from the records."""

import inspect
from enum import EnumType
from importlib.metadata import version

import msgspec

from burstline.domain.options import full_help
from burstline.server.answers import Problem
from burstline.server.endpoints import ENDPOINTS, MEDIA_TYPES, Endpoint
from burstline.server.parameters import is_repeatable, parameters_of
from burstline_indexer.core.json import Json
from burstline_indexer.core.options import REQUIRED, Option

_TYPES = {bool: "boolean", int: "integer", float: "number"}
_PROBLEMS = {
    "400": "A parameter is missing, unknown or wrong.",
    "401": "The token is missing or wrong.",
    "403": "The server's rules refuse it.",
    "404": "There is no such index or topic.",
    "429": "The server has all the work that it can take. See Retry-After.",
    "502": "The cluster failed.",
    "503": "The time limit has passed, or the engine cannot be used now. See Retry-After.",
    "504": "The cluster did not answer in time.",
    "default": "Any other error.",
}


def openapi_document(needs_token: bool) -> Json:
    shapes = [Problem, *(endpoint.shape for endpoint in ENDPOINTS)]
    (problem, *answers), schemas = msgspec.json.schema_components(
        shapes, ref_template="#/components/schemas/{name}"
    )
    paths: Json = {}
    for endpoint, answer in zip(ENDPOINTS, answers, strict=True):
        operations = paths.setdefault(endpoint.path, {})
        operations[endpoint.method.lower()] = _operation(endpoint, answer, problem)
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "burstline",
            "summary": "When was this topic really active, and why?",
            "version": version("burstline"),
        },
        "paths": paths,
        "components": {
            "schemas": {name: _as_sent(schema) for name, schema in schemas.items()},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{"token": []}] if needs_token else [],
    }


def _operation(endpoint: Endpoint, answer: Json, problem: Json) -> Json:
    texts = MEDIA_TYPES.values() if endpoint.has_formats else ()
    content = {kind: {"schema": {"type": "string"}} for kind in texts}
    content["application/json"] = {"schema": answer}
    failure = {"application/json": {"schema": problem}}
    return {
        "operationId": endpoint.answer.__name__.lstrip("_"),
        "summary": inspect.getdoc(endpoint.answer),
        "parameters": [_parameter(*each) for each in parameters_of(endpoint.parameters).items()],
        "responses": {
            "200": {"description": "The answer.", "content": content},
            **{code: {"description": text, "content": failure} for code, text in _PROBLEMS.items()},
        },
    }


def _parameter(name: str, option: Option) -> Json:
    schema: Json = {"type": "string" if option.parse else _TYPES.get(option.kind, "string")}
    if is_repeatable(option):
        schema = {"type": "array", "items": {"type": "string"}}
    elif isinstance(option.kind, EnumType):
        schema["enum"] = list(map(str, option.kind.__members__.values()))
    if option.default not in (REQUIRED, None, (), ""):
        schema["default"] = msgspec.to_builtins(option.default)
    return {
        "name": name,
        "in": "query",
        "required": option.default is REQUIRED,
        "description": full_help(option),
        "schema": schema,
    }


def _as_sent(schema: Json) -> Json:
    """msgspec describes what it would read. What is sent has every field, and no other."""
    if "properties" not in schema:
        return schema
    properties = {
        name: {key: value for key, value in each.items() if key != "default"}
        for name, each in schema["properties"].items()
    }
    if "delta" in properties:  # JSON has no infinity.
        properties["delta"] = {"anyOf": [properties["delta"], {"const": "inf"}]}
    return schema | {
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
