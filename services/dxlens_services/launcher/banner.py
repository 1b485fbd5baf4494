"""What `dxlens serve` prints once it is ready."""

from dxlens.io.bundle import Bundle
from dxlens_services.gateway.auth.authenticator import link_token
from dxlens_services.gateway.auth.settings import AccessSettings
from dxlens_services.launcher.roles import Plan
from dxlens_services.runtime.explain_extra import NEEDS_EXTRA, can_explain
from dxlens_services.runtime.settings import join_address

_NOTE = "Type 2 diabetes and hypertension. Admitted with pneumonia. No chest pain."


def banner(plan: Plan, bundle: Bundle, access: AccessSettings) -> str:
    settings = plan.settings
    scheme = "https" if settings.tls_cert else "http"
    url = f"{scheme}://{join_address(settings.host, settings.http_port)}"
    name = "dxlens" if plan.front == "gateway" else f"The dxlens {plan.front}"
    caution = " (the demo: not for clinical use)" if bundle.demo else ""
    lines = [f"{name} is ready, with model {bundle.version}{caution}.", f"  HTTP   {url}"]
    if plan.front != "worker":
        lines.append(f"  gRPC   {join_address(settings.host, settings.grpc_port)}")
    if plan.front != "gateway":
        return "\n".join(lines)
    lines.append(f"  State  {settings.state_folder}")
    invitation = "Open the HTTP address in a browser, or try:"
    if not access.has_credentials:
        lines.append(f"  Review {url}/#token={link_token(settings.state_folder)}")
        invitation = "Open the private Review link to save reviews on this machine, or try:"
    if "explainer" in plan.processes and not can_explain():
        lines.append(NEEDS_EXTRA)
    key = ' -H "Authorization: Bearer $DXLENS_API_KEY"' if access.has_credentials else ""
    reachable = url.replace("//0.0.0.0:", "//localhost:").replace("//[::]:", "//localhost:")
    lines += [
        invitation,
        f"  curl {reachable}/v1/predict -H 'Content-Type: application/json'{key} \\",
        f"""    -d '{{"text": "{_NOTE}"}}'""",
    ]
    return "\n".join(lines)
