"""An account's Bluesky server: its repository of records, and the views that are derived from them."""

import io
import itertools

from aiohttp import web
from PIL import Image

from tests.browser.sites.site import SECRET

DID = "did:plc:ada"
FOLLOW, LIST, LIST_ITEM = (f"app.bsky.graph.{name}" for name in ("follow", "list", "listitem"))
POST, THREADGATE = "app.bsky.feed.post", "app.bsky.feed.threadgate"
CURATION, MODERATION = "app.bsky.graph.defs#curatelist", "app.bsky.graph.defs#modlist"

# The real server returns up to 100. Smaller pages keep the tests quick.
_PAGE_SIZE = 7
_CORS_HEADERS = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Allow-Headers": "authorization, content-type",
}


def get_uri(collection, rkey):
    return f"at://{DID}/{collection}/{rkey}"


def get_reply_rule(gate):
    """Return who may reply under the threadgate record `gate`, which has only list and following rules."""
    if not gate or "allow" not in gate:
        return {"allow": ["public"], "deny": []}
    return {
        "allow": [f"group:{rule['list']}" if "list" in rule else "friends" for rule in gate["allow"]],
        "deny": [],
    }


def _select_page(key, items, query):
    start = int(query.get("cursor", 0))
    has_more = start + _PAGE_SIZE < len(items)
    return {key: items[start : start + _PAGE_SIZE]} | (
        {"cursor": str(start + _PAGE_SIZE)} if has_more else {}
    )


class BlueskyServer:
    """`records` has each record's value by collection and key."""

    def __init__(self, routes, rejects_writes):
        self.records = {collection: {} for collection in (FOLLOW, LIST, LIST_ITEM, POST, THREADGATE)}
        self._rejects_writes, self._keys = rejects_writes, itertools.count()
        self._handlers = {
            "com.atproto.repo.listRecords": self._list_records,
            "com.atproto.repo.getRecord": self._get_record,
            "com.atproto.repo.createRecord": self._put_record,
            "com.atproto.repo.putRecord": self._put_record,
            "com.atproto.repo.deleteRecord": self._delete_record,
            "app.bsky.graph.getFollows": self._get_follows,
            "app.bsky.graph.getKnownFollowers": self._get_known_followers,
            "app.bsky.graph.getLists": self._get_lists,
            "app.bsky.graph.getList": self._get_list,
            "app.bsky.feed.getAuthorFeed": self._get_author_feed,
        }
        routes.update({f"/xrpc/{method}": self._handle_request for method in self._handlers})
        routes["/xrpc/com.atproto.sync.getBlob"] = self._handle_blob

    def add_record(self, collection, rkey=None, **value):
        rkey = rkey or f"key{next(self._keys)}"
        self.records[collection][rkey] = value
        return get_uri(collection, rkey)

    def get_members(self, list_uri):
        return [item["subject"] for item in self.records[LIST_ITEM].values() if item["list"] == list_uri]

    def get_followed_ids(self):
        return [follow["subject"] for follow in self.records[FOLLOW].values()]

    async def _handle_blob(self, _):
        output = io.BytesIO()
        Image.new("RGB", (320, 240), "teal").save(output, "JPEG")
        return web.Response(body=output.getvalue(), content_type="image/jpeg", headers=_CORS_HEADERS)

    async def _handle_request(self, request):
        if request.method == "OPTIONS":
            return web.Response(headers=_CORS_HEADERS)
        is_write = request.method == "POST"
        if request.headers.get("Authorization") != f"Bearer {SECRET}-ada" or (
            is_write and self._rejects_writes()
        ):
            response = {"error": "InvalidRequest"}
        else:
            handler = self._handlers[request.path.removeprefix("/xrpc/")]
            response = handler(await request.json() if is_write else request.query)
        return web.json_response(response, status=400 if "error" in response else 200, headers=_CORS_HEADERS)

    def _build_record(self, collection, rkey):
        value = self.records[collection][rkey]
        return {"uri": get_uri(collection, rkey), "cid": str(hash(str(value))), "value": value}

    def _list_records(self, query):
        collection = query["collection"]
        return _select_page(
            "records", [self._build_record(collection, key) for key in self.records[collection]], query
        )

    def _get_record(self, query):
        if query["rkey"] not in self.records[query["collection"]]:
            return {"error": "RecordNotFound"}
        return self._build_record(query["collection"], query["rkey"])

    def _put_record(self, body):
        if "swapRecord" in body and body["swapRecord"] != self._get_record(body).get("cid"):
            return {"error": "InvalidSwap"}
        return {"uri": self.add_record(body["collection"], body.get("rkey"), **body["record"])}

    def _delete_record(self, body):
        self.records[body["collection"]].pop(body["rkey"], None)
        return {}

    def _build_profile(self, did):
        viewer = {"following": get_uri(FOLLOW, did)} if did in self.get_followed_ids() else {}
        return {"did": did, "handle": f"{did.removeprefix('did:plc:')}.test", "viewer": viewer}

    def _build_list(self, rkey):
        return {**self.records[LIST][rkey], "uri": get_uri(LIST, rkey), "creator": {"did": DID}}

    def _get_follows(self, query):
        return _select_page("follows", [*map(self._build_profile, self.get_followed_ids())], query)

    def _get_known_followers(self, query):
        followers = [self._build_profile(did) for did in self.get_followed_ids()[:2] if did != query["actor"]]
        return {"subject": self._build_profile(query["actor"]), "followers": followers}

    def _get_lists(self, query):
        return _select_page("lists", [*map(self._build_list, self.records[LIST])], query)

    def _get_list(self, query):
        items = [{"subject": self._build_profile(did)} for did in self.get_members(query["list"])]
        return {"list": self._build_list(query["list"].split("/")[-1])} | _select_page("items", items, query)

    def build_post(self, rkey):
        """Return the view of the post `rkey`."""
        gate = self.records[THREADGATE].get(rkey)
        view = {
            "uri": get_uri(POST, rkey),
            "author": {"did": DID},
            "record": self.records[POST][rkey],
            "viewer": {},
        }
        return view | ({"threadgate": {"record": gate}} if gate else {})

    def _get_author_feed(self, query):
        return _select_page("feed", [{"post": self.build_post(rkey)} for rkey in self.records[POST]], query)
