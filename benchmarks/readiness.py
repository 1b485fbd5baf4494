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
from benchmarks.notes import generate, unrepeated
from tests.support.servers import WarmServer, eventually

CALLERS = 32
NOTES = 4_000
PERIOD = 0.5


def is_ready(server: WarmServer) -> bool:
    with suppress(httpx.TransportError):
        return server.http.get("/readyz").is_success
    return False


async def rates(endpoint: contenders.Endpoint, bodies: list[bytes], seconds: float) -> list[float]:
    """Calls a second in each period. Each goes on through the notes from where the last stopped.

    seconds: how long to call. With 0, the calls stop before any note would be sent again.
    """
    found: list[float] = []
    sent = 0
    async with endpoint.connect() as send:
        while len(found) * PERIOD < seconds or not seconds:
            start = sent % len(bodies)
            run = await closed_loop(send, bodies[start:] + bodies[:start], CALLERS, PERIOD)
            sent += len(run.latencies)
            if not seconds and sent > len(bodies):
                break
            found.append(run.rate)
    return found


def rates_of_a_new_server(texts: list[str], seconds: float) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        server = WarmServer(Path(folder))
        endpoint = contenders.http_endpoint(
            server.http_port, "/v1/predict", lambda t: {"text": t[0]}
        )
        bodies = [endpoint.encode([text]) for text in texts]
        server.spawn()
        try:
            eventually(lambda: is_ready(server), 180)
            return uvloop.run(rates(endpoint, bodies, seconds))
        finally:
            server.stop()


@click.command()
@click.option("--seconds", default=20, help="How long to call. The last quarter counts as steady.")
def main(seconds: int) -> None:
    for name, texts, duration in (
        ("No passage twice", unrepeated(seed=1), 0),
        ("Passages that repeat", list(generate(NOTES, seed=1)), seconds),
    ):
        found = rates_of_a_new_server(texts, duration)
        steady = statistics.median(found[-max(len(found) // 4, 1) :])
        click.echo(f"{name}: {steady:,.0f} calls a second. Of that, in each {PERIOD} s once ready:")
        click.echo(" ".join(f"{rate / steady:.0%}" for rate in found))


if __name__ == "__main__":
    main()
