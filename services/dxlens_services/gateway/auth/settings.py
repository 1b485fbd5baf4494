"""The settings for credentials and the audit log, and their options on `dxlens serve`."""

import click
import msgspec

from dxlens.cli.options import Command, option


class AccessSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    api_key: str | None = None
    review_key: str | None = None
    api_keys: str | None = None
    jwt_issuer: str | None = None
    jwt_audience: str | None = None
    jwt_keys: str | None = None
    cds_issuer: str | None = None
    cds_keys: str | None = None
    public_url: str | None = None
    audit_log: str | None = None
    audit_rotate_mb: int | None = None
    audit_keep: int | None = None

    @property
    def has_credentials(self) -> bool:
        keys = (self.api_key, self.review_key, self.api_keys)
        return any((*keys, self.jwt_issuer, self.cds_issuer))


_FILE = click.Path(dir_okay=False)
_COUNT = click.IntRange(1)
_OPTIONS = (
    option("--api-key", metavar="KEY", help="One API key, with the predict and explain scopes."),
    option("--review-key", metavar="KEY", help="One API key that also has the review scope."),
    option("--api-keys", type=_FILE, help="API keys, one a line: NAME KEY SCOPE[,SCOPE]."),
    option("--jwt-issuer", metavar="URL", help="Accept access tokens from this OIDC issuer."),
    option("--jwt-audience", metavar="NAME", help="The `aud` that those tokens must carry."),
    option(
        "--jwt-keys",
        metavar="FILE|URL",
        help="The issuer's JWK set. Without it, found by OIDC discovery.",
    ),
    option("--cds-issuer", metavar="ISS", help="Accept CDS Hooks tokens from this EHR."),
    option("--cds-keys", metavar="FILE|URL", help="That EHR's JWK set."),
    option("--public-url", metavar="URL", help="The address at which callers reach the gateway."),
    option("--audit-log", type=_FILE, help="Without it, audit.jsonl in the state folder."),
    option("--audit-rotate-mb", type=_COUNT, metavar="N", help="Start a new audit file at N MB."),
    option("--audit-keep", type=_COUNT, metavar="N", help="Delete all but N rotated audit files."),
)


def access_options(command: Command) -> Command:
    """Add an option for each field of `AccessSettings`, under the field's name."""
    for add in reversed(_OPTIONS):
        command = add(command)
    return command
