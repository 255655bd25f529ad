"""Prints the JSON Schema of every route. `make schema` turns it into TypeScript declarations."""

import importlib
import json
import pkgutil
from typing import Any

import msgspec

from . import __path__ as package_path
from .base import Route
from .daemon import ErrorResponse, Pairing


def list_routes() -> list[Route[Any, Any]]:
    """Return every route that this package defines, sorted by path."""
    modules = [
        importlib.import_module(module_info.name)
        for module_info in pkgutil.iter_modules(package_path, f"{__package__}.")
    ]
    routes = {value for module in modules for value in vars(module).values() if isinstance(value, Route)}
    return sorted(routes, key=lambda route: route.path)


def _build_object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def build_protocol_schema() -> dict[str, Any]:
    """Return one JSON Schema with the request and response of every route, by path."""
    routes = list_routes()
    types = [
        Pairing,
        ErrorResponse,
        *(type_ for route in routes for type_ in (route.request, route.response)),
    ]
    schemas, definitions = msgspec.json.schema_components(types)
    schemas_by_type = dict(zip(types, schemas, strict=True))
    paths = {
        route.path: _build_object_schema(
            {"request": schemas_by_type[route.request], "reply": schemas_by_type[route.response]}
        )
        for route in routes
    }
    root_schema = _build_object_schema(
        {
            "pairing": schemas_by_type[Pairing],
            "failure": schemas_by_type[ErrorResponse],
            "routes": _build_object_schema(paths),
        }
    )
    return {"title": "Protocol", **root_schema, "$defs": dict(sorted(definitions.items()))}


if __name__ == "__main__":
    print(json.dumps(build_protocol_schema(), indent=1))
