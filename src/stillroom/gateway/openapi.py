"""The OpenAPI document, and a page that shows it without loading anything from elsewhere."""

import json
from functools import cache
from html import escape
from typing import Any

from pydantic.json_schema import JsonSchemaMode, models_json_schema

from stillroom import __version__
from stillroom.gateway.contract import MAX_SERVICE_ID, SERVICE_HEADER
from stillroom.gateway.routes import ROUTES

_FAILURES = {
    "400": "Bad JSON, or a bad field, whose path the message names",
    "401": "The key or the service id is missing, or the key is wrong",
    "404": "Unknown target",
    "413": "The body is too large",
    "415": "An encoding other than gzip or deflate",
    "503": "The store is unavailable, or capture is switched off",
}
_SERVICE = {
    "name": SERVICE_HEADER,
    "in": "header",
    "required": True,
    "description": "The namespace: a repository's key, `default` for the user's own, or any other name.",
    "schema": {"type": "string", "minLength": 1, "maxLength": MAX_SERVICE_ID},
}
_STYLE = """body{font:16px/1.5 system-ui;max-width:56rem;margin:2rem auto;padding:0 1rem;color-scheme:light dark}
td,th{text-align:left;vertical-align:top;padding:.2rem 1rem .2rem 0}h3{margin-bottom:0;font-family:monospace}"""


@cache
def document() -> dict[str, Any]:
    models: list[tuple[Any, JsonSchemaMode]] = [(route.request, "validation") for route in ROUTES.values()]
    models += [(route.response, "serialization") for route in ROUTES.values() if route.response is not type(None)]
    references, schemas = models_json_schema(models, ref_template="#/components/schemas/{model}")
    failures = {status: _response(meaning, _envelope(None)) for status, meaning in _FAILURES.items()}
    paths: dict[str, Any] = {
        path: {
            "post": {
                "operationId": route.handler.__name__,
                "summary": route.handler.__doc__,
                "security": [{"key": []}],
                "parameters": [_SERVICE],
                "requestBody": {"content": {"application/json": {"schema": references[route.request, "validation"]}}},
                "responses": {"200": _response("Done", _envelope(references.get((route.response, "serialization"))))}
                | failures,
            }
        }
        for path, route in ROUTES.items()
    }
    healthy = _response(
        "It is up", {"type": "object", "properties": {"status": {"const": "ok"}}, "required": ["status"]}
    )
    paths["/health"] = {"get": {"operationId": "health", "summary": "Needs no key.", "responses": {"200": healthy}}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "stillroom gateway", "version": __version__},
        "paths": paths,
        "components": {"schemas": schemas["$defs"], "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    }


def _envelope(data: dict[str, Any] | None) -> dict[str, Any]:
    fields = {"code": {"type": "integer"}, "message": {"type": "string"}, "request_id": {"type": "string"}}
    fields |= {"data": data} if data else {}
    return {"type": "object", "properties": fields, "required": list(fields)}


def _response(description: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def page() -> str:
    parts = [
        f"<!doctype html><html lang=en><meta charset=utf-8><title>stillroom gateway</title><style>{_STYLE}</style>",
        "<h1>stillroom gateway</h1><p>Send JSON with <code>Authorization: Bearer &lt;key&gt;</code> and",
        f"<code>{SERVICE_HEADER}</code>. An answer is <code>{{code, message, request_id, data}}</code>.",
        "For tools: <a href=openapi.json>openapi.json</a>.<h2>Routes</h2>",
    ]
    for path, route in ROUTES.items():
        answer = "nothing" if route.response is type(None) else _link(route.response.__name__)
        parts.append(f"<h3>POST {path}</h3><p>{escape(route.handler.__doc__ or '')}")
        parts.append(f"Takes {_link(route.request.__name__)}; gives {answer}.")
    parts += [
        "<h2>Failures</h2><table>",
        *(f"<tr><th>{status}<td>{why}" for status, why in _FAILURES.items()),
        "</table>",
    ]
    parts.append("<h2>Shapes</h2>")
    for name, schema in document()["components"]["schemas"].items():
        parts.append(f"<h3 id={name}>{name}</h3><table>")
        for field, shape in schema["properties"].items():
            parts.append(f"<tr><th>{field}{'' if field in schema.get('required', ()) else '?'}<td>{_describe(shape)}")
        parts.append("</table>")
    return "\n".join(parts)


def _link(name: str) -> str:
    return f'<a href="#{name}">{name}</a>'


def _describe(shape: dict[str, Any]) -> str:
    if "$ref" in shape:
        return _link(shape["$ref"].rpartition("/")[2])
    kind = " or ".join(map(_describe, shape["anyOf"])) if "anyOf" in shape else shape["type"]
    kind += f" of {_describe(shape['items'])}" if "items" in shape else ""
    shown = shape.keys() - {"anyOf", "type", "items", "title"}
    limits = ", ".join(
        f"{key} {json.dumps(value)}" for key, value in shape.items() if key in shown and value is not None
    )
    return f"{kind} <small>{escape(limits)}</small>"
