"""Signing in, tokens that expire, and locking."""

import json
import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from playwright.sync_api import expect

from tests.support.browser import button, go, paste, until_coded, until_saved
from tests.support.servers import Server, eventually

KEY = "a-key-for-the-browser-tests"
ISSUER = "https://issuer.test"
# The gateway allows for a clock that is this far off.
LEEWAY_SECONDS = 30


@pytest.fixture(scope="module")
def secured(tmp_path_factory, topic_bundle):
    """Plain labels and no explainer. The key may not save; `token(...)` gives one that may."""
    folder, private = tmp_path_factory.mktemp("keys"), ec.generate_private_key(ec.SECP256R1())
    public = jwt.get_algorithm_by_name("ES256").to_jwk(private.public_key(), as_dict=True)
    (folder / "jwks.json").write_text(json.dumps({"keys": [public | {"kid": "k"}]}))
    options = ["--api-key", KEY, "--model", topic_bundle, "--processes", 1]
    options += [
        "--jwt-issuer",
        ISSUER,
        "--jwt-audience",
        "dxlens",
        "--jwt-keys",
        folder / "jwks.json",
    ]

    def token(seconds):
        claims = {"iss": ISSUER, "aud": "dxlens", "sub": "ann", "scope": "predict review"}
        expiry = int(time.time()) - LEEWAY_SECONDS + seconds
        return jwt.encode(claims | {"exp": expiry}, private, "ES256", {"kid": "k"})

    with Server(folder, "gateway", *options) as server:
        server.token = token
        yield server


def sign_in(page, key):
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")


def test_with_a_key_and_plain_labels_it_works_and_keeps_nothing(tab, secured):
    tab.goto(secured.url)
    sign_in(tab, "not-the-key")
    expect(tab.get_by_role("alert")).to_contain_text("refused")
    sign_in(tab, KEY)
    field = tab.get_by_label("Clinical note")
    assert field.evaluate("f => [f.spellcheck, f.autocomplete, f.translate]") == [
        False,
        "off",
        False,
    ]
    paste(tab, "Zebulon: cornea, lens and retina.")
    expect(tab.locator(".subject")).to_have_text("Eye")
    expect(tab.get_by_text("Demo model")).to_have_count(0)
    button(tab, "Accept Eye").click()
    expect(tab.locator(".saved")).to_have_text("Only in this tab")

    assert tab.context.storage_state(indexed_db=True) == {"cookies": [], "origins": []}
    kept = "async () => [sessionStorage.length, history.state, await caches.keys()]"
    assert tab.evaluate(kept) == [0, None, []]
    for text in [tab.url, tab.title(), *(request.url for request in tab.requests)]:
        assert "Zebulon" not in text and KEY not in text
    assert all(request.url.startswith(secured.url) for request in tab.requests)

    tab.get_by_role("button", name="Lock").click()
    expect(tab.get_by_role("dialog")).to_contain_text("1 review that you have not downloaded")
    expect(tab.locator(".note-text")).to_be_hidden()
    button(tab, "Lock anyway").click()
    expect(tab.get_by_label("API key")).to_be_visible()
    assert "Zebulon" not in tab.content()


def test_a_verdict_waits_for_a_new_token_when_the_old_one_expires(tab, secured):
    tab.goto(secured.url)
    sign_in(tab, secured.token(600))
    paste(tab, "Cornea, lens and retina.")
    button(tab, "Explain").click()
    expect(tab.get_by_role("alert")).to_contain_text("Your key is not allowed to explain codes")
    expect(tab.get_by_role("alert").get_by_role("button")).to_have_text("Use another key")
    tab.go_back()
    until_coded(tab)

    button(tab, "Use another key").click()
    sign_in(tab, brief := secured.token(2))
    headers = {"authorization": f"Bearer {brief}"}
    eventually(lambda: secured.http.get("/v1/model", headers=headers).status_code == 401)
    button(tab, "Accept Eye").click()
    expect(tab.get_by_role("dialog")).to_contain_text("expired")
    sign_in(tab, fresh := secured.token(600))
    until_saved(tab)
    page = secured.http.get("/v1/reviews", headers={"authorization": f"Bearer {fresh}"}).json()
    assert [(each["claim"], each["updated_by"]) for each in page["reviews"]] == [
        (["Eye"], "jwt:ann")
    ]
    button(tab, "Finish").click()
    button(tab, "Export").click()
    with tab.expect_download() as downloading:
        button(tab, "FHIR Claims").click()
    [diagnosis] = json.loads(downloading.value.path().read_text())["diagnosis"]
    assert diagnosis["diagnosisCodeableConcept"] == {"text": "Eye"}


def test_lock_clears_the_screen_while_the_server_hangs_and_deletes_the_job(guest, single):
    page = guest
    expect(page.get_by_role("button", name="Lock")).to_have_count(0)
    button(page, "Enter a key").click()
    sign_in(page, KEY)
    paste(page, "Zebulon has asthma.")
    page.route("**/v1/explanations/*?wait=*", lambda route: None)
    with page.expect_request("**/v1/explanations/*?wait=*") as poll:
        button(page, "Explain").click()
    go(page, "Review")
    job = poll.value.url.partition("?")[0]

    # The reload gets no page, as from a server that hangs.
    page.route(f"{single.url}/", lambda route: route.fulfill(status=204))
    page.get_by_role("button", name="Lock").click()
    expect(page.get_by_text("Locked")).to_be_visible()
    assert "Zebulon" not in page.content()
    eventually(lambda: page.wait_for_timeout(20) or single.http.get(job).status_code == 404)
