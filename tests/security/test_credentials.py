import asyncio
import base64
import time

import grpc
import pytest

import dxlens
from dxlens import errors
from dxlens.api.generated import inference_pb2
from dxlens_services.gateway.auth.authenticator import Authenticator
from dxlens_services.gateway.auth.settings import AccessSettings
from dxlens_services.gateway.protocols.cds_hooks.used_tokens import TokensInRedis, TokensInSqlite
from tests.support.documents import DISCHARGE, NOTE, SUGGEST, document, hook_request
from tests.support.redis import RedisServer
from tests.support.servers import eventually, free_port, rpc

TENSOR = {"name": "text", "datatype": "BYTES", "shape": [1], "data": [NOTE]}
PREDICTING = [
    ("POST", "/v1/predict", {"text": NOTE}),
    ("POST", "/v1/predict:batch", {"notes": [{"text": NOTE}]}),
    ("POST", "/v1/predict:encounter", {"notes": [{"text": NOTE}]}),
    ("POST", "/v1/claims:check", {"codes": ["I10"]}),
    ("GET", "/v1/model", None),
    ("GET", "/v1/patterns?limit=1", None),
    ("POST", SUGGEST, document()),
    ("POST", DISCHARGE, hook_request(document())),
    ("POST", f"{DISCHARGE}/feedback", {"feedback": []}),
    ("GET", "/v2/models/dxlens", None),
    ("POST", "/v2/models/dxlens/infer", {"inputs": [TENSOR]}),
]
AUDIENCE = f"https://dxlens.test{DISCHARGE}"


def bearer(token):
    return {"authorization": f"Bearer {token}"}


def predict(server, token):
    return server.http.post("/v1/predict", json={"text": NOTE}, headers=bearer(token))


def invoke(server, token, **headers):
    return server.http.post(DISCHARGE, json=hook_request(None), headers=bearer(token) | headers)


@pytest.mark.parametrize(("method", "path", "body"), PREDICTING, ids=[row[1] for row in PREDICTING])
def test_every_predicting_call_needs_the_scope(secured, method, path, body):
    keys = ["not-a-key", secured.keys["coder"], secured.keys["ward"]]
    replies = [
        secured.http.request(method, path, json=body, headers=h) for h in [{}, *map(bearer, keys)]
    ]
    assert [reply.status_code for reply in replies] == [401, 401, 403, 200]
    assert replies[0].headers["www-authenticate"] == "Bearer"


def test_metrics_need_a_credential_on_loopback_too(secured):
    headers = [{}, bearer("not-a-key"), bearer(secured.keys["coder"])]
    assert [secured.http.get("/metrics", headers=h).status_code for h in headers] == [401, 401, 200]


def test_only_the_private_link_opens_reviews_where_no_credential_is_set(tmp_path):
    def scopes(authorization):
        return asyncio.run(Authenticator(AccessSettings(), tmp_path).identify(authorization)).scopes

    assert "review" not in scopes("") | scopes("Bearer ") | scopes("Bearer é")
    assert "review" in scopes(f"Bearer {(tmp_path / 'review-token').read_text()}")
    assert (tmp_path / "review-token").stat().st_mode & 0o077 == 0


def test_descriptions_and_probes_need_no_credential(secured):
    for path in ("/readyz", "/fhir/metadata", "/cds-services", "/v2", "/v2/health/ready"):
        assert secured.http.get(path).status_code == 200
    assert secured.http.get("/openapi.json").json()["security"] == [{"bearer": []}]


@pytest.mark.parametrize("transport", ["address", "url"])
def test_the_client_over_tls_meets_each_scope(secured, oidc, transport):
    address = getattr(secured, transport)

    def client(key):
        return dxlens.Client(address, api_key=key, ca_file=secured.certificate, retries=0)

    with client(secured.keys["ward"]) as ward, client(secured.keys["auditor"]) as auditor:
        assert ward.predict(NOTE).codes
        assert any(each.records for each in auditor.patterns(records=True).patterns)
        assert not any(each.records for each in ward.patterns().patterns)
        with pytest.raises(errors.ForbiddenError, match="records"):
            ward.patterns(records=True)
        with pytest.raises(errors.ForbiddenError, match="explain"):
            ward.explain(NOTE)
    with client(oidc.token()) as signed_in:
        assert signed_in.predict(NOTE).codes
    with client("not-a-key") as stranger, pytest.raises(errors.UnauthenticatedError):
        stranger.model()
    unverified = address if "://" in address else f"grpcs://{address}"
    with dxlens.Client(unverified, retries=0) as wary, pytest.raises(errors.UnavailableError):
        wary.model()


def test_inference_over_grpc_needs_the_scope(secured):
    trust = grpc.ssl_channel_credentials(secured.certificate.read_bytes())
    with grpc.secure_channel(secured.address, trust, [("grpc.enable_http_proxy", 0)]) as channel:
        service = "/inference.GRPCInferenceService"
        live = rpc(channel, f"{service}/ServerLive", inference_pb2.ServerLiveResponse)
        infer = rpc(channel, f"{service}/ModelInfer", inference_pb2.ModelInferResponse)
        assert live(inference_pb2.ServerLiveRequest()).live
        for key, status in (("", "UNAUTHENTICATED"), (secured.keys["coder"], "PERMISSION_DENIED")):
            with pytest.raises(grpc.RpcError) as caught:
                infer(inference_pb2.ModelInferRequest(), metadata=[*bearer(key).items()])
            assert caught.value.code().name == status


def test_access_tokens(secured, oidc, ehr):
    assert predict(secured, oidc.token(scope=None, scp=["predict"])).status_code == 200
    assert predict(secured, oidc.token(scope="unpredictable")).status_code == 403
    refusals = {
        "expired": oidc.token(exp=int(time.time()) - 60),
        "no exp": oidc.token(exp=None),
        "no sub": oidc.token(sub=None),
        "not valid yet": oidc.token(nbf=int(time.time()) + 600),
        "aud": oidc.token(aud="another-service"),
        "iss": oidc.token(iss=oidc.name[:-1]),
        "signature": oidc.token()[:-8] + "A" * 8,
        "kid": oidc.token({"kid": "k2", "jku": f"{oidc.name}/elsewhere"}),
        "asymmetric": oidc.token(key="s" * 32, algorithm="HS256"),
        "algorithm": oidc.token(key="", algorithm="none"),
        "malformed": "a.b.c",
        "is malformed": base64.urlsafe_b64encode(b"[" * 3000).decode() + ".e30.c2ln",
        "refused": ehr.token(aud="dxlens", iss=oidc.name, sub="ann"),
    }
    for cause, token in refusals.items():
        reply = predict(secured, token)
        assert reply.status_code == 401 and cause in reply.json()["error"]["message"], cause
        assert invoke(secured, token).status_code == 401
    assert set(oidc.fetched) == {"/.well-known/openid-configuration", "/keys"}


def test_a_remembered_token_still_expires(oidc, monkeypatch, tmp_path):
    authenticator = Authenticator(
        AccessSettings(jwt_issuer=oidc.name, jwt_audience="dxlens"), tmp_path
    )
    header = "Bearer " + oidc.token(exp=int(time.time()) - 5)
    assert asyncio.run(authenticator.identify(header)).name == "jwt:ann"
    monkeypatch.setattr("dxlens_services.gateway.auth.issuer.CLOCK_SKEW_SECONDS", 0)
    with pytest.raises(errors.UnauthenticatedError, match="expired"):
        asyncio.run(authenticator.identify(header))


def test_an_issuer_that_is_down_gives_a_retryable_error(oidc, tmp_path):
    absent = AccessSettings(jwt_issuer=f"http://127.0.0.1:{free_port()}", jwt_audience="dxlens")
    with pytest.raises(errors.UnavailableError):
        asyncio.run(Authenticator(absent, tmp_path).identify("Bearer " + oidc.token()))


def test_an_ehrs_token_works_once_across_processes(secured, ehr):
    token = ehr.token(aud=[AUDIENCE])
    assert invoke(secured, token).status_code == 200

    def refused_by_both():
        assert "jti has been used" in invoke(secured, token, **{"x-request-id": "replay"}).text
        return (
            len({e["pid"] for e in secured.log_entries() if e.get("request_id") == "replay"}) == 2
        )

    eventually(refused_by_both)


def test_an_ehrs_token_must_name_the_exact_endpoint(secured, ehr):
    others = [
        AUDIENCE + "/feedback",
        AUDIENCE + "/",
        "https://dxlens.test",
        secured.url + DISCHARGE,
    ]
    for audience in others:
        assert "aud" in invoke(secured, ehr.token(aud=audience)).text
    assert "no jti" in invoke(secured, ehr.token(aud=AUDIENCE, jti=None)).text
    assert "an hour" in invoke(secured, ehr.token(aud=AUDIENCE, exp=2**32)).text
    assert predict(secured, ehr.token(aud="https://dxlens.test/v1/predict")).status_code == 401
    headers = bearer(ehr.token(aud=others[0]))
    assert secured.http.post(
        f"{DISCHARGE}/feedback", json={"feedback": []}, headers=headers
    ).is_success


def test_replicas_share_used_tokens_and_fail_closed(tmp_path):
    soon = int(time.time()) + 60
    with RedisServer(tmp_path / "redis") as redis:
        for kind, place in ((TokensInSqlite, tmp_path / "used"), (TokensInRedis, redis.url)):
            one, other = kind(place), kind(place)
            uses = [
                one.first_use("a", soon),
                other.first_use("a", soon),
                other.first_use("b", soon),
            ]
            assert uses == [True, False, True]
    with pytest.raises(errors.UnavailableError):
        one.first_use("c", soon)


@pytest.mark.parametrize(
    ("settings", "keys", "cause"),
    [
        ({"api_key": "short"}, None, "16"),
        ({}, "ward " + "k" * 16, "line 1"),
        ({}, f"ward {'k' * 16} admin", "scopes are"),
        ({}, f"a {'k' * 16} predict\nb {'k' * 16} records", "line 2"),
        ({}, "# none", "no API key"),
        ({"api_keys": "missing"}, None, "cannot be read"),
        ({"jwt_issuer": "https://idp.test"}, None, "--jwt-audience"),
        ({"jwt_issuer": "http://idp.test", "jwt_audience": "a"}, None, "https"),
        ({"cds_issuer": "e", "cds_keys": "missing"}, None, "--public-url"),
        ({"cds_issuer": "e", "cds_keys": "missing", "public_url": "u"}, None, "JWK set"),
    ],
)
def test_bad_settings_name_the_cause_and_no_key(tmp_path, settings, keys, cause):
    if keys:
        (tmp_path / "keys").write_text(keys)
        settings = {"api_keys": str(tmp_path / "keys")}
    with pytest.raises(errors.SetupError, match=cause) as caught:
        Authenticator(AccessSettings(**settings), tmp_path)
    assert "k" * 16 not in str(caught.value)
