"""The HTTP API, from its OpenAPI document."""

from collections.abc import Iterator

from burstline.server.openapi import openapi_document
from burstline_indexer.core.json import Json
from burstline_indexer.core.options import REQUIRED
from tools.references.markdown import link
from tools.references.options import OptionTables, Row, group_of, meaning


def _row(parameter: Json) -> Row:
    schema, text = parameter["schema"], parameter["description"]
    default = REQUIRED if parameter["required"] else schema.get("default")
    group = "Output" if parameter["name"] == "format" else group_of(text)
    return Row(parameter["name"], meaning(text, schema.get("enum", ()), default), group)


def blocks() -> Iterator[str]:
    operations = {
        f"{method.upper()} {path}": operation
        for path, methods in openapi_document(needs_token=False)["paths"].items()
        for method, operation in methods.items()
    }
    rows = {name: [*map(_row, it["parameters"])] for name, it in operations.items()}
    parameters = OptionTables(rows, "Parameter")
    for name, operation in operations.items():
        schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
        answer = link(schema["$ref"].rpartition("/")[2], "results.md")
        yield f"## {name}"
        yield f"{operation['summary']} The answer is {answer}."
        yield from parameters.of(name)
    yield from parameters.shared()
