"""The route table covers the schema, and each handler is annotated with its route's messages."""

from typing import get_type_hints

import pytest

from whosees.service.routes import ROUTE_TABLE, load_handler
from whosees.service.steps import Steps
from whosees.store.store import Store
from whosees_schema.daemon import CLAIM, DIAGNOSE, HELLO, NEW_CODE, STOP
from whosees_schema.generate import list_routes

# http/app.py serves these itself, since they work while the store is not open.
DAEMON_ROUTES = {CLAIM, DIAGNOSE, HELLO, NEW_CODE, STOP}


def test_every_route_of_the_schema_has_a_handler():
    assert set(ROUTE_TABLE) == set(list_routes()) - DAEMON_ROUTES


@pytest.mark.parametrize("route", ROUTE_TABLE, ids=lambda route: route.path)
def test_handler_has_the_types_of_its_route(route):
    type_hints = get_type_hints(load_handler(route))
    assert type_hints.pop("return") in (route.response, Steps[route.response])
    assert list(type_hints.values()) == [Store, route.request]
