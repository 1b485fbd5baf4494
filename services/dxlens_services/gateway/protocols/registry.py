"""Every protocol that the gateway speaks. A new one is added here."""

from dxlens_services.gateway.core import Gateway
from dxlens_services.gateway.protocols.cds_hooks.routes import cds_routes
from dxlens_services.gateway.protocols.fhir.coder import DocumentCoder
from dxlens_services.gateway.protocols.fhir.routes import fhir_routes
from dxlens_services.gateway.protocols.grpc import GrpcEdge
from dxlens_services.gateway.protocols.http.documents import document_route
from dxlens_services.gateway.protocols.http.openapi import openapi_route
from dxlens_services.gateway.protocols.http.routes import HttpEdge
from dxlens_services.gateway.protocols.open_inference.model import InferenceModel
from dxlens_services.gateway.protocols.open_inference.over_grpc import inference_service
from dxlens_services.gateway.protocols.open_inference.over_http import inference_routes
from dxlens_services.gateway.reviews.page import review_routes
from dxlens_services.gateway.reviews.routes import worklist_routes
from dxlens_services.gateway.reviews.worklist import Worklist
from dxlens_services.runtime.grpc_server import GrpcService
from dxlens_services.runtime.http import Route


def http_routes(gateway: Gateway, worklist: Worklist) -> list[Route]:
    v1 = [*HttpEdge(gateway).routes(), document_route(), *worklist_routes(worklist)]
    documents = DocumentCoder(gateway)
    return [
        *v1,
        openapi_route(v1, secured=gateway.authenticator.settings.has_credentials),
        *fhir_routes(documents),
        *cds_routes(gateway, documents),
        *inference_routes(InferenceModel(gateway)),
        *review_routes(),
    ]


def grpc_services(gateway: Gateway) -> list[GrpcService]:
    return [GrpcEdge(gateway).service(), inference_service(InferenceModel(gateway))]
