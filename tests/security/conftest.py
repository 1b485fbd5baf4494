import json
import ssl
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from tests.support.certificates import self_signed
from tests.support.servers import Server


class Signer:
    """An issuer of tokens. A claim given as None is left out."""

    def __init__(self, name, algorithm, **claims):
        self.name, self.algorithm, self.claims = name, algorithm, claims
        curved = algorithm.startswith("ES")
        self.key = (
            ec.generate_private_key(ec.SECP384R1())
            if curved
            else rsa.generate_private_key(65537, 2048)
        )
        public = jwt.get_algorithm_by_name(algorithm).to_jwk(self.key.public_key(), as_dict=True)
        self.jwks = {"keys": [public | {"kid": "k1"}]}

    def token(self, header=(), key=None, algorithm=None, **claims):
        now = int(time.time())
        usual = {"iss": self.name, "iat": now, "exp": now + 300, "jti": uuid.uuid4().hex}
        claims = {
            name: value
            for name, value in (usual | self.claims | claims).items()
            if value is not None
        }
        key = self.key if key is None else key
        return jwt.encode(claims, key, algorithm or self.algorithm, {"kid": "k1", **dict(header)})


@pytest.fixture(scope="package")
def oidc():
    """An OIDC provider on loopback. `fetched` lists the paths that it was asked for."""

    class Provider(BaseHTTPRequestHandler):
        def do_GET(self):
            signer.fetched.append(self.path)
            found = signer.jwks if self.path == "/keys" else {"jwks_uri": f"{signer.name}/keys"}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(found).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as provider:
        url = f"http://127.0.0.1:{provider.server_port}"
        signer = Signer(url, "RS384", aud="dxlens", sub="ann", scope="openid predict")
        signer.fetched = []
        threading.Thread(target=provider.serve_forever, args=(0.05,)).start()
        yield signer
        provider.shutdown()


@pytest.fixture(scope="package")
def ehr():
    return Signer("https://ehr.test", "ES384", tenant="north")


@pytest.fixture(scope="package")
def secured(tmp_path_factory, oidc, ehr):
    """Two gateway processes on TLS, with every kind of credential and no explainer."""
    folder = tmp_path_factory.mktemp("secured")
    certificate, key = self_signed(folder)
    holders = {"ward": "predict", "auditor": "predict,records", "coder": "explain"}
    keys = {name: uuid.uuid4().hex for name in holders}
    lines = [f"{name} {keys[name]} {scopes}" for name, scopes in holders.items()]
    (folder / "keys").write_text("\n".join(["# name key scopes", "", *lines]))
    (folder / "ehr.json").write_text(json.dumps(ehr.jwks))
    server = Server(
        folder,
        *("gateway", "--processes", 2, "--tls-cert", certificate, "--tls-key", key),
        *("--api-keys", folder / "keys", "--jwt-issuer", oidc.name, "--jwt-audience", "dxlens"),
        *("--cds-issuer", ehr.name, "--cds-keys", folder / "ehr.json"),
        *("--public-url", "https://dxlens.test/"),
    )
    server.keys, server.certificate = keys, certificate
    server.url, server.address = (
        f"https://localhost:{server.http_port}",
        f"localhost:{server.grpc_port}",
    )
    # No connection is kept, so that calls spread over the processes.
    server.http = httpx.Client(
        base_url=server.url,
        verify=ssl.create_default_context(cafile=certificate),
        headers={"connection": "close"},
        timeout=60,
        trust_env=False,
    )
    with server:
        yield server
