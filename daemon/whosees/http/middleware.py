"""Middleware for authentication, and for mapping every exception to an error response."""

import hmac
import logging
from collections.abc import Sequence

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler, Middleware

from whosees.errors import WhoseesError, translate_os_error
from whosees.i18n import create_text, encode_json
from whosees_schema.base import MAX_REQUEST_BYTES, Message
from whosees_schema.daemon import CLAIM, HELLO, ErrorDetail, ErrorResponse, Pairing

log = logging.getLogger(__name__)

# With the value "codes", each display text of the response is an object with its code and parameters.
TEXTS_HEADER = "Whosees-Texts"

_TOO_LARGE = 413, "too_large", create_text("error_request_too_large", limit=MAX_REQUEST_BYTES // 2**20)


def encode_response(request: web.Request, message: Message) -> bytes:
    """Return `message` as JSON, with its display texts in the form that `request` asks for."""
    return encode_json(message, with_codes=request.headers.get(TEXTS_HEADER) == "codes")


def create_json_response(body: bytes, status: int = 200) -> web.Response:
    """Return a response with the encoded JSON `body` and the HTTP `status`."""
    return web.Response(body=body, status=status, content_type="application/json")


def _create_error_response(
    request: web.Request, status: int, code: str, message: str, choices: Sequence[str] = ()
) -> web.Response:
    detail = ErrorDetail(code, message, list(choices))
    return create_json_response(encode_response(request, ErrorResponse(detail)), status)


def create_auth_middleware(pairing: Pairing) -> Middleware:
    """Return middleware that checks the Host, token, size and encoding of a request against `pairing`."""
    allowed_hosts = {f"127.0.0.1:{pairing.port}", f"localhost:{pairing.port}"}
    expected_authorization = f"Bearer {pairing.token}".encode()

    @web.middleware
    async def authenticate_request(request: web.Request, handler: Handler) -> web.StreamResponse:
        # Against DNS rebinding: the browser still sends the page's own domain as Host.
        if request.headers.get("Host") not in allowed_hosts:
            return _create_error_response(
                request, 403, "wrong_host", "The Host header must name the daemon's loopback address."
            )
        authorization = request.headers.get("Authorization", "").encode(errors="replace")
        if request.path not in (HELLO.path, CLAIM.path) and not hmac.compare_digest(
            authorization, expected_authorization
        ):
            return _create_error_response(request, 401, "unauthorized", create_text("error_unauthorized"))
        if (request.content_length or 0) > MAX_REQUEST_BYTES:
            return _create_error_response(request, *_TOO_LARGE)
        if request.headers.get("Content-Encoding", "identity") != "identity":
            return _create_error_response(
                request, 415, "invalid", "Send the body as it is, without Content-Encoding."
            )
        return await handler(request)

    return authenticate_request


@web.middleware
async def handle_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Return the response of `handler` to `request`, or an `ErrorResponse` for the exception it raised."""
    try:
        return await handler(request)
    except WhoseesError as error:
        return _create_error_response(request, error.http_status, error.code, error.message, error.choices)
    except web.HTTPRequestEntityTooLarge:
        return _create_error_response(request, *_TOO_LARGE)
    except web.HTTPMethodNotAllowed:
        return _create_error_response(request, 405, "wrong_method", "Every route takes POST.")
    except web.HTTPNotFound:
        return _create_error_response(request, 404, "no_such_route", create_text("error_no_such_route"))
    except ConnectionError, web.RequestPayloadError, HttpProcessingError:
        return _create_error_response(request, 400, "invalid", create_text("error_request_malformed"))
    except OSError as error:
        translated = translate_os_error(error)
        return _create_error_response(request, translated.http_status, translated.code, translated.message)
    except Exception:
        log.exception("A request failed")
        return _create_error_response(request, 500, "internal", create_text("error_internal"))
