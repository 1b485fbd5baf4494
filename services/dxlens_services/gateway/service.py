"""The gateway as a service: its core, its protocols, its credentials and its audit log."""

from collections.abc import Awaitable
from pathlib import Path

from dxlens.errors import SetupError
from dxlens_services.gateway.audit import AuditLog
from dxlens_services.gateway.auth.authenticator import Authenticator
from dxlens_services.gateway.auth.settings import AccessSettings, access_options
from dxlens_services.gateway.components import Components
from dxlens_services.gateway.core import Gateway
from dxlens_services.gateway.protocols import registry
from dxlens_services.gateway.steps import LocalSteps, step_addresses
from dxlens_services.runtime.admission import Policy
from dxlens_services.runtime.calls import Call, Caller
from dxlens_services.runtime.grpc_server import GrpcService
from dxlens_services.runtime.http import Route
from dxlens_services.runtime.placement import Placement, component
from dxlens_services.runtime.service import Service, bento
from dxlens_services.runtime.settings import from_environment, pick
from dxlens_services.runtime.step_messages import WARM_UP


@bento
class GatewayService(Service):
    role = "gateway"

    @classmethod
    def preload(cls, placement: Placement) -> None:
        settings = placement.settings
        if not (settings.on_loopback or _access(placement).has_credentials):
            raise SetupError(
                f"{settings.host} is not loopback, so callers need credentials. Set "
                "DXLENS_API_KEY, --api-keys or --jwt-issuer."
            )
        composer = component(Components).composer
        if not step_addresses(settings):
            next(composer.compose([WARM_UP], *LocalSteps().scorer.score([WARM_UP])))

    def policy(self) -> Policy:
        return Policy(self._identify, self._record)

    async def start(self) -> list[GrpcService]:
        access = _access(self.placement)
        self.public_url = access.public_url
        self._authenticator = Authenticator(access, self.settings.state_folder)
        self._audit = AuditLog(Path(access.audit_log or self.settings.state_folder / "audit.jsonl"))
        self._core = Gateway(
            self.placement, self.admission, self._authenticator, lambda: self.is_ready
        )
        await self._core.start()
        return registry.grpc_services(self._core)

    def routes(self) -> list[Route]:
        return registry.http_routes(self._core)

    async def ready(self) -> bool:
        return await self._core.steps.ready()

    async def stop(self) -> None:
        await self._core.stop()
        self._audit.close()

    def _identify(self, call: Call) -> Awaitable[Caller]:
        return self._authenticator.identify(call.headers.get("authorization", ""))

    def _record(self, call: Call, outcome: str) -> None:
        self._audit.record(
            request_id=call.id,
            caller=call.principal.name,
            action=call.name,
            documents=call.documents,
            failures=call.failures,
            model_version=self.bundle.version,
            outcome=outcome,
        )


def _access(placement: Placement) -> AccessSettings:
    return pick(AccessSettings, placement.options or from_environment(access_options))
