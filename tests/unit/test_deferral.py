import asyncio

from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from whosees.errors import BadInputError
from whosees.http import deferral
from whosees.http.middleware import handle_errors


def test_deferred_request_delivers_its_error_once(monkeypatch):
    monkeypatch.setattr(deferral, "MAX_HOLD_SECONDS", 0.01)

    async def send_requests():
        may_finish = asyncio.Event()

        async def handle_slow_request(_):
            await may_finish.wait()
            raise BadInputError("wrong_passphrase", "The passphrase is wrong.")

        app = web.Application(middlewares=[handle_errors, deferral.create_deferral_middleware()])
        app.router.add_post("/slow", handle_slow_request)
        async with TestClient(TestServer(app)) as client:
            response = await client.post("/slow", headers={"Prefer": "respond-async"})
            headers = {deferral.DEFERRED_ID_HEADER: (await response.json())["deferred_id"]}
            statuses = [response.status, (await client.post("/slow", headers=headers)).status]
            may_finish.set()
            bodies = [await (await client.post("/slow", headers=headers)).json() for _ in range(2)]
            return statuses, [body["error"]["code"] for body in bodies]

    assert asyncio.run(send_requests()) == ([202, 202], ["wrong_passphrase", "response_lost"])
