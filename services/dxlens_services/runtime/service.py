"""How a role becomes a BentoML service that speaks gRPC."""

import asyncio
import gc
import logging
import time
from collections.abc import Sequence
from typing import Any, ClassVar

import bentoml
from starlette.types import ASGIApp, Receive, Scope, Send

from dxlens.errors import DxlensError
from dxlens_services.runtime import checks, metrics, trust
from dxlens_services.runtime.admission import Admission, Policy
from dxlens_services.runtime.grpc_server import GrpcServer, GrpcService
from dxlens_services.runtime.http import Route
from dxlens_services.runtime.http_server import HttpServer
from dxlens_services.runtime.logs import log_as
from dxlens_services.runtime.placement import Placement, current_placement
from dxlens_services.runtime.settings import join_address

log = logging.getLogger(__name__)

# Python collects garbage after this many new objects. Its default of 700 is less than one answer.
COLLECTION_THRESHOLD = 20_000
_PATIENCE_SECONDS = 10
# What an image needs to install this project. A bentofile includes the same.
_FILES = ("pyproject.toml", "constraints.txt", "README.md", "LICENSE", "NOTICE")
_FOLDERS = ("shared", "services", "training")
# BentoML would write ".[explain]" as ". [explain]", which uv cannot read, so the name is given.
_EXTRAS = {"gateway": "[claims]", "worker": "[explain]"}
_BENTO_VARIABLES = {
    "BENTOML_DO_NOT_TRACK": "True",
    # In the requirements, BentoML would turn each constraint into a package to install.
    "UV_CONSTRAINT": "constraints.txt",
    # PyPI's torch for Linux brings gigabytes of CUDA.
    "UV_TORCH_BACKEND": "cpu",
}

# BentoML builds the instance, and hands it to neither its ASGI app nor the server.
running: dict[str, "Service"] = {}


class Service:
    """A role. Decorate the subclass with `@bento`, and override the first group of methods."""

    role: ClassVar[str]
    public_url: str | None = None

    @classmethod
    def preload(cls, placement: Placement) -> None:
        """Check the settings and load the model. It may run before a fork: start no thread."""

    @classmethod
    def warm_up(cls, placement: Placement) -> None:
        """Slow work that each process does before it listens. SIGTERM may end it at any point."""

    async def start(self) -> Sequence[GrpcService]:
        return []

    def routes(self) -> Sequence[Route]:
        return []

    def policy(self) -> Policy:
        return trust.inner_policy(self.settings, trust.service_version(self.bundle))

    async def ready(self) -> bool:
        return True

    async def stop(self) -> None:
        """Runs after the last call has ended."""

    @bentoml.on_startup
    async def open(self) -> None:
        self.placement = current_placement()
        self.settings, self.bundle = self.placement.settings, self.placement.bundle
        log_as(self.role, self.settings.log_level)
        try:
            await self._open()
        except DxlensError as error:
            self.placement.report(error)
            log.error("The service cannot start.", extra={"cause": str(error)})
            raise
        # Collections then skip what the imports and the model left, and stay short.
        gc.freeze()
        gc.set_threshold(COLLECTION_THRESHOLD)

    def drain(self) -> None:
        """Take no new gRPC calls, and let the open ones finish."""
        if not self.admission.draining:
            self.admission.drain()
            self._watching.cancel()
            self._draining = asyncio.create_task(self._stop_grpc())

    @bentoml.on_shutdown
    async def close(self) -> None:
        self.drain()
        await self._draining
        await self.stop()

    async def __is_ready__(self) -> bool:
        return self.is_ready

    @property
    def is_ready(self) -> bool:
        return self._ready and not self.admission.draining

    async def _open(self) -> None:
        settings, version = self.settings, self.bundle.version
        checks.check_settings(settings, self.bundle)
        # Under the launcher both have run already, and do nothing more.
        self.preload(self.placement)
        self.warm_up(self.placement)
        self._ready = False
        self._grpc: GrpcServer | None = None
        self.admission = Admission(self.role, settings, self.policy())
        services = await self.start()
        self.http = HttpServer(self.routes(), self.admission, settings, self.public_url)
        if services:
            if self.admission.policy.inner:
                checks.check_inner_credentials(settings)
            address = self.placement.grpc_address or join_address(settings.host, settings.grpc_port)
            self._grpc = GrpcServer(
                services, self.admission, settings, trust.service_version(self.bundle)
            )
            # The launcher has made sure that only its own children share the port.
            await self._grpc.start(address, share_port=self.placement.options is not None)
        metrics.MODEL_INFO.labels(self.role, version, str(self.bundle.demo).lower()).set(1)
        running[self.role] = self
        self._watching = asyncio.create_task(self._watch_readiness())

    async def _watch_readiness(self) -> None:
        complain_at = time.monotonic() + _PATIENCE_SECONDS
        while True:
            ready = await self.ready()
            if not ready and time.monotonic() > complain_at:
                log.warning(
                    "The service is not ready: it waits for its model, another service or its disk."
                )
                complain_at = time.monotonic() + _PATIENCE_SECONDS
            if ready != self._ready:
                self._ready = ready
                if self._grpc is not None:
                    await self._grpc.set_ready(ready)
                if ready:
                    self.placement.report(None)
            await asyncio.sleep(1 if ready else 0.1)

    async def _stop_grpc(self) -> None:
        if self._grpc is not None:
            await self._grpc.stop()


class _BentoService(bentoml.Service):
    @property
    def import_string(self) -> str:
        return f"{self.inner.__module__}:{self.inner.__name__}"

    def to_asgi(self, is_main: bool = True) -> ASGIApp:
        bentoml_app, role = super().to_asgi(is_main=False), self.inner.role

        async def app(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] == "http":
                await running[role].http.serve(scope, receive, send, bentoml_app)
            elif scope["type"] == "lifespan":
                await bentoml_app(scope, receive, send)

        return app


def bento(service: type[Service]) -> Any:
    image = bentoml.images.Image(lock_python_packages=False).build_include(*_FILES, *_FOLDERS)
    return bentoml.service(
        image=image.python_packages(f"dxlens{_EXTRAS.get(service.role, '')} @ file:."),
        name=f"dxlens-{service.role}",
        service_class=_BentoService,
        envs=[{"name": name, "value": value} for name, value in _BENTO_VARIABLES.items()],
        workers=1,
        http={"host": "127.0.0.1"},
        logging={"access": {"enabled": False}},
    )(service)
