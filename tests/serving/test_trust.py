"""Inner services answer only their own deployment, and every listener can speak TLS."""

import ssl
from contextlib import ExitStack

import grpc
import httpx
import pytest

from dxlens.api.generated.steps_pb2 import PddScores, Rows
from dxlens.terminology.version import terminology_version
from dxlens_services.runtime.trust import service_version
from tests.support.certificates import self_signed
from tests.support.servers import SECRET, Server, failure_of, rpc

ROW = Rows(ids=[b""], values=[b""])
SCORE = "/dxlens.internal.Pdd/Score"


def test_the_secret_and_both_versions_are_checked(split, coder):
    [socket] = {c.laddr for c in split.children("pdd")[0].net_connections("unix") if c.laddr}
    version = ("dxlens-model-version", service_version(coder.bundle))
    with grpc.insecure_channel(f"unix:{socket}") as channel:
        score = rpc(channel, SCORE, PddScores)
        for metadata in ([version], [version, ("authorization", f"Bearer {SECRET}x")]):
            assert failure_of(score, ROW, metadata=metadata)[0] == grpc.StatusCode.UNAUTHENTICATED
        secret = ("authorization", f"Bearer {SECRET}")
        assert len(score(ROW, metadata=[secret, version]).logits) == 1
        for other in (f"other+{terminology_version()}", f"{coder.bundle.version}+other"):
            refusal = failure_of(score, ROW, metadata=[secret, ("dxlens-model-version", other)])
            assert refusal == (grpc.StatusCode.UNAVAILABLE, "unavailable")


def test_client_certificates_in_place_of_the_secret(tmp_path, coder):
    (tmp_path / "stranger").mkdir()
    (certificate, key), stranger = self_signed(tmp_path), self_signed(tmp_path / "stranger")
    env = {"DXLENS_TLS_CERT": certificate, "DXLENS_TLS_KEY": key, "DXLENS_PROCESSES": 1}
    env |= {"DXLENS_TLS_CA": certificate, "DXLENS_TLS_CLIENT_CA": certificate}
    servers = {}
    for role in ("featurizer", "pdd", "multirescnn", "gateway"):
        servers[role] = Server(tmp_path / role, role, env=env)
        env = env | {f"DXLENS_{role.upper()}_ADDRESS": f"localhost:{servers[role].grpc_port}"}
    trusting = ssl.create_default_context(cafile=certificate)
    with ExitStack() as stack, httpx.Client(verify=trusting, trust_env=False, timeout=60) as https:
        for server in servers.values():
            stack.callback(server.spawn().stop)
        for server in servers.values():
            url = f"https://localhost:{server.wait_until_ready().http_port}"
            assert https.get(f"{url}/readyz").status_code == 200
            with pytest.raises(httpx.TransportError):
                server.http.get("/readyz")
        assert https.post(f"{url}/v1/predict", json={"text": "asthma"}).json()["codes"]

        metadata = [("dxlens-model-version", service_version(coder.bundle))]
        for pair in ([], [stranger[1].read_bytes(), stranger[0].read_bytes()]):
            credentials = grpc.ssl_channel_credentials(certificate.read_bytes(), *pair)
            with grpc.secure_channel(f"localhost:{servers['pdd'].grpc_port}", credentials) as link:
                refused = failure_of(rpc(link, SCORE, PddScores), ROW, metadata=metadata)
            assert refused == (grpc.StatusCode.UNAVAILABLE, None)


def test_off_loopback_metrics_need_a_credential_and_probes_do_not(tmp_path):
    # The server takes itself to be exposed, and the test opens no port to the network.
    exposed = "from dxlens_services.runtime.settings import Settings; Settings.on_loopback = False"
    key = "a-key-for-the-tests-only-0123456789"
    arguments = ("gateway", "--model", "demo", "--api-key", key, "--secret", SECRET)
    with Server(tmp_path, *arguments, "--processes", 1, prelude=exposed) as server:

        def status(path, token):
            headers = {"host": "dxlens.example", "authorization": f"Bearer {token}"}
            return server.http.get(path, headers=headers).status_code

        assert [status("/metrics", token) for token in (key, SECRET, "wrong")] == [200, 200, 401]
        assert [status("/v1/model", token) for token in (key, SECRET, "wrong")] == [200, 401, 401]
        assert status("/readyz", "wrong") == 200
