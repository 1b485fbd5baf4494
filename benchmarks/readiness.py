"""The rate in the first seconds after /readyz, beside the steady rate.

Run: python -m benchmarks.readiness
"""

import statistics
import tempfile
from contextlib import suppress
from pathlib import Path

import click
import httpx
import uvloop

from benchmarks import contenders
from benchmarks.load import closed_loop
from benchmarks.notes import generate
from tests.support.servers import WarmServer, eventually

CALLERS = 32
NOTES = 4_000


def is_ready(server: WarmServer) -> bool:
    with suppress(httpx.TransportError):
        return server.http.get("/readyz").is_success
    return False


async def rates(endpoint: contenders.Endpoint, bodies: list[bytes], seconds: int) -> list[float]:
    """Calls in each second. Each second goes on through the notes from where the last stopped."""
    found: list[float] = []
    sent = 0
    async with endpoint.connect() as send:
        for _ in range(seconds):
            start = sent % len(bodies)
            run = await closed_loop(send, bodies[start:] + bodies[:start], CALLERS, 1)
            sent += len(run.latencies)
            found.append(run.rate)
    return found


@click.command()
@click.option("--seconds", default=20, help="How long to call. The last quarter counts as steady.")
def main(seconds: int) -> None:
    texts = list(generate(NOTES, seed=1))
    with tempfile.TemporaryDirectory() as folder:
        server = WarmServer(Path(folder))
        endpoint = contenders.http_endpoint(
            server.http_port, "/v1/predict", lambda t: {"text": t[0]}
        )
        bodies = [endpoint.encode([text]) for text in texts]
        server.spawn()
        try:
            eventually(lambda: is_ready(server), 180)
            each_second = uvloop.run(rates(endpoint, bodies, seconds))
        finally:
            server.stop()
    steady = statistics.median(each_second[-(seconds // 4) :])
    click.echo(f"Steady rate: {steady:,.0f} calls a second. Each second after /readyz, of that:")
    click.echo(" ".join(f"{rate / steady:.0%}" for rate in each_second))


if __name__ == "__main__":
    main()
