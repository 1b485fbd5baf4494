"""The gateway as a service: its core, its protocols, its credentials and its audit log."""

from collections.abc import Awaitable
from pathlib import Path

from dxlens.errors import SetupError
from dxlens_services.gateway.audit import AuditLog, Rotation, shared_number
from dxlens_services.gateway.auth.authenticator import Authenticator
from dxlens_services.gateway.auth.settings import AccessSettings, access_options
from dxlens_services.gateway.core import Gateway
from dxlens_services.gateway.protocols import registry
from dxlens_services.gateway.reviews.worklist import Worklist
from dxlens_services.gateway.warm_up import WarmMarks, practice
from dxlens_services.runtime.admission import Policy
from dxlens_services.runtime.calls import Call, Caller
from dxlens_services.runtime.grpc_server import GrpcService
from dxlens_services.runtime.http import Route
from dxlens_services.runtime.placement import Placement
from dxlens_services.runtime.service import Service, bento
from dxlens_services.runtime.settings import from_environment, pick

# Made on import, which is before the launcher forks the gateway's processes.
_AUDIT_REFUSED_BYTES = shared_number()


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
        practice(settings, placement.bundle)

    @classmethod
    def warm_up(cls, placement: Placement) -> None:
        if not placement.urgent:
            practice(placement.settings, placement.bundle).run()

    def policy(self) -> Policy:
        return Policy(self._identify, self._record)

    async def start(self) -> list[GrpcService]:
        self._warm_marks = WarmMarks(self.placement)
        self._warm_marks.add_own()
        access = _access(self.placement)
        self.public_url = access.public_url
        self._authenticator = Authenticator(access, self.settings.state_folder)
        self._audit = _audit_log(access, self.settings.state_folder)
        self._core = Gateway(
            self.placement, self.admission, self._authenticator, lambda: self.is_ready
        )
        self._worklist = Worklist(self._core)
        await self._core.start()
        self._worklist.start()
        return registry.grpc_services(self._core)

    def routes(self) -> list[Route]:
        return registry.http_routes(self._core, self._worklist)

    async def ready(self) -> bool:
        self._audit.try_recovery()
        if self._audit.failing or not self._warm_marks.complete():
            return False
        return await self._core.steps.ready()

    @property
    def is_ready(self) -> bool:
        return super().is_ready and not self._audit.failing

    async def stop(self) -> None:
        await self._worklist.stop()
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


def _audit_log(access: AccessSettings, state_folder: Path) -> AuditLog:
    path = Path(access.audit_log or state_folder / "audit.jsonl")
    megabytes = access.audit_rotate_mb
    rotation = Rotation(megabytes << 20, access.audit_keep) if megabytes else None
    return AuditLog(path, _AUDIT_REFUSED_BYTES, rotation)


def _access(placement: Placement) -> AccessSettings:
    return pick(AccessSettings, placement.options or from_environment(access_options))
