"""Settings with which a service refuses to start."""

import ssl

from dxlens.errors import SetupError
from dxlens.io.bundle import Bundle
from dxlens_services.runtime.settings import DEMO_NAME, Settings

_SHORTEST_SECRET = 16


def check_settings(settings: Settings, bundle: Bundle) -> None:
    if not settings.on_loopback and settings.model is None and bundle.demo:
        raise SetupError(
            f"The demo model is not for clinical use, and {settings.host} is not loopback. "
            f"Name a bundle with --model DIR, or ask for the demo with --model {DEMO_NAME}."
        )
    secret = settings.secret
    if secret is not None and not (
        len(secret) >= _SHORTEST_SECRET and all("!" <= character <= "~" for character in secret)
    ):
        raise SetupError(
            f"The secret needs {_SHORTEST_SECRET} or more ASCII characters, and no spaces."
        )
    _check_tls(settings)


def check_inner_credentials(settings: Settings) -> None:
    if not (settings.secret or settings.tls_client_ca):
        raise SetupError(
            "An inner service answers only its own gateway. Give both the same DXLENS_SECRET, "
            "or ask for client certificates with --tls-client-ca."
        )


def _check_tls(settings: Settings) -> None:
    if bool(settings.tls_cert) != bool(settings.tls_key):
        raise SetupError("--tls-cert and --tls-key go together.")
    if settings.tls_client_ca and not settings.tls_cert:
        raise SetupError("--tls-client-ca needs --tls-cert and --tls-key.")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        if settings.tls_cert:
            context.load_cert_chain(settings.tls_cert, settings.tls_key, password="")
        for authority in filter(None, (settings.tls_ca, settings.tls_client_ca)):
            context.load_verify_locations(authority)
    except OSError:
        raise SetupError(
            "The TLS files cannot be used. They must be PEM, with an unencrypted key that "
            "belongs to the certificate."
        ) from None
