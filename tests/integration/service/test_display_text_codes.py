"""Display texts keep their codes from a worker process or a recommender to the HTTP response."""

import base64

import httpx2

from tests.support.service import ACCOUNT, run_daemon


def test_texts_have_codes_only_with_the_header(home):
    with run_daemon(home) as service:
        photos = [{"id": str(id_), "tags": ["zoo"], "access": {"view": {"allow": []}}} for id_ in range(3)]
        service.observe(photos=photos)

        def post_json(path, headers, **body):
            headers = {"Authorization": f"Bearer {service.pairing.token}", **headers}
            url = service.pairing.url + path
            return httpx2.post(url, json=body, headers=headers, timeout=60, trust_env=False).json()

        codes, request = (
            {"Whosees-Texts": "codes"},
            {"account": ACCOUNT, "photo": {"id": "new", "tags": ["zoo"]}},
        )
        plain = post_json("/v1/suggest/audience", {}, **request)
        coded = post_json("/v1/suggest/audience", codes, **request)
        assert plain["reasons"][0] == "Your last 3 photos tagged “zoo” stayed with you alone."
        assert [reason["text"] for reason in coded["reasons"]] == plain["reasons"]
        assert coded["reasons"][0]["code"] == "history_term_all_only_me"
        assert coded["choices"][0]["label"] == {
            "text": "Only me",
            "code": "audience_only_me",
            "parameters": {},
        }

        truncated_png = base64.b64encode(b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR\0\0\0\0").decode()
        message = post_json("/v1/images/remove-metadata", codes, image=truncated_png)["error"]["message"]
        assert message["code"] == "removal_failed"
        assert message["parameters"]["cause"]["code"] == "removal_cause_malformed"
