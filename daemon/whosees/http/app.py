"""The aiohttp application: the route table of the service, and the routes about the daemon itself."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from whosees.desktop import diagnosis
from whosees.desktop.pairing_codes import PairingCodes
from whosees.desktop.proof import compute_proof
from whosees.errors import BadInputError, WhoseesError, describe_validation_error
from whosees.http.deferral import create_deferral_middleware
from whosees.http.middleware import (
    create_auth_middleware,
    create_json_response,
    encode_response,
    handle_errors,
)
from whosees.http.worker import Worker
from whosees.i18n import create_text
from whosees.service.routes import INTERACTIVE_ROUTES, ROUTE_TABLE, load_handler, start_request
from whosees.service.runner import Priority
from whosees.service.steps import Steps, run_exclusively
from whosees.store.store import Store
from whosees.system.home import Home
from whosees_schema.base import MAX_REQUEST_BYTES, Empty, Message, Route
from whosees_schema.daemon import (
    CLAIM,
    DIAGNOSE,
    HELLO,
    NEW_CODE,
    STOP,
    DiagnoseRequest,
    DiagnoseResponse,
    Finding,
    HelloRequest,
    HelloResponse,
    Pairing,
)

VERSION_HEADER = "Whosees-Extension"
# The body limit of the routes about the daemon, two of which need no token. Chosen by judgement.
SMALL_REQUEST_BYTES = 16_384


def create_app(home: Home, worker: Worker, pairing: Pairing, stop_event: asyncio.Event) -> web.Application:
    """Return the application that serves `worker` to holders of `pairing`. /v1/stop sets `stop_event`."""
    codes = PairingCodes(home, pairing)
    extension_version = None

    async def handle_hello(request: HelloRequest) -> HelloResponse:
        return HelloResponse(compute_proof(pairing, request.nonce))

    async def stop_daemon(_: Empty) -> Empty:
        stop_event.set()
        return Empty()

    async def run_diagnosis(request: DiagnoseRequest) -> DiagnoseResponse:
        check_store = partial(diagnosis.check_store, thorough=request.thorough)
        try:
            store_finding: Finding = await worker.run(lambda _: run_exclusively(check_store))
        except WhoseesError as error:
            store_finding = diagnosis.create_error_finding("store", error)
        version_finding = diagnosis.check_versions(request.version, extension_version)
        return DiagnoseResponse(
            [
                *diagnosis.check_daemon(home, pairing),
                store_finding,
                version_finding,
                *diagnosis.check_system(home),
            ]
        )

    @web.middleware
    async def record_version(request: web.Request, handler: Handler) -> web.StreamResponse:
        nonlocal extension_version
        if request.path not in (HELLO.path, CLAIM.path) and VERSION_HEADER in request.headers:
            extension_version = ascii(request.headers[VERSION_HEADER][:40])[1:-1]
        return await handler(request)

    app = web.Application(
        middlewares=[
            create_auth_middleware(pairing),
            handle_errors,
            record_version,
            create_deferral_middleware(),
        ],
        client_max_size=MAX_REQUEST_BYTES,
    )
    app.router.add_post(HELLO.path, _create_daemon_handler(HELLO, handle_hello))
    app.router.add_post(CLAIM.path, _create_daemon_handler(CLAIM, codes.claim_code))
    app.router.add_post(NEW_CODE.path, _create_daemon_handler(NEW_CODE, codes.create_code))
    app.router.add_post(STOP.path, _create_daemon_handler(STOP, stop_daemon))
    app.router.add_post(DIAGNOSE.path, _create_daemon_handler(DIAGNOSE, run_diagnosis))
    for route in ROUTE_TABLE:
        load_handler(route)
        app.router.add_post(route.path, _create_service_handler(worker, route))
    return app


def _create_daemon_handler[Request: Message, Response: Message](
    route: Route[Request, Response], respond: Callable[[Request], Awaitable[Response]]
) -> Handler:
    """Return a handler that runs `respond` on the event loop, so it works while the store is not open."""

    async def handle_request(request: web.Request) -> web.Response:
        try:
            body = await request.clone(client_max_size=SMALL_REQUEST_BYTES).read()
        except web.HTTPRequestEntityTooLarge:
            raise BadInputError(
                "too_large", create_text("error_small_request_too_large", limit=SMALL_REQUEST_BYTES)
            ) from None
        return create_json_response(encode_response(request, await respond(_decode_request(route, body))))

    return handle_request


def _create_service_handler[Request: Message, Response: Message](
    worker: Worker, route: Route[Request, Response]
) -> Handler:
    """Return a handler that decodes, dispatches and encodes on the service thread."""
    priority = Priority.INTERACTIVE if route in INTERACTIVE_ROUTES else Priority.NORMAL

    async def handle_request(request: web.Request) -> web.Response:
        body = await request.read()
        # With a query, the body is the request's `data` field, and saves the cost of base64.
        fields = dict(request.query) if request.content_type == "application/octet-stream" else {}

        def build_response_body(store: Store) -> Steps[bytes]:
            response = yield from start_request(store, route, _decode_request(route, body, fields))
            return encode_response(request, response)

        return create_json_response(await worker.run(build_response_body, len(body), priority))

    return handle_request


def _decode_request[Request: Message, Response: Message](
    route: Route[Request, Response], body: bytes, fields: dict[str, str] | None = None
) -> Request:
    try:
        if fields:
            return msgspec.convert({**fields, "data": body}, route.request)
        return msgspec.json.decode(body or b"{}", type=route.request)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadInputError("invalid", describe_validation_error(error)) from None
