"""Times the worklist over HTTP with 100,000 encounters: `python -m benchmarks.worklist`."""

import random
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from dxlens.api.encounters import EncounterNote, EncounterRequest
from dxlens.api.facts import Patient
from dxlens.api.reviews import NewReview, ReviewedCode
from dxlens_services.gateway.reviews import changes, tables
from dxlens_services.gateway.reviews.database import Database
from dxlens_services.gateway.reviews.store import summary_row
from tests.support.postgres import Postgres
from tests.support.servers import Server

ENCOUNTERS = 100_000
WORDS = "admitted with chest pain cough fever dyspnea edema sepsis gout asthma fall stroke".split()  # noqa: SIM905
CODES = ("I10", "E11.9", "J18.9", "N18.31", "I50.23", "E78.5", "A41.9", "J44.1", "Z79.4", "K21.9")
QUERIES = {
    "Open": {"status": "open"},
    "Status and setting": {"status": "done", "setting": "outpatient"},
    "Sort by date": {"sort": "date", "descending": True},
    "Sort by status": {"sort": "status"},
    "Last page": {"offset": ENCOUNTERS - 50},
    "Find one id": {"q": "enc-099999"},
    "Find a code and a word": {"q": "j18.9 sepsis", "sort": "updated_at"},
}


def fill(database: Database) -> None:
    """Only the summaries, since a search reads no other table."""
    draw = random.Random(0)

    def row(number: int) -> dict[str, object]:
        encounter = EncounterRequest(
            [EncounterNote(" ".join(draw.choices(WORDS, k=24)))],
            id=f"enc-{number:06}",
            setting=draw.choice(["inpatient", "outpatient"]),
            patient=Patient(age=draw.randrange(100), id=f"p{draw.randrange(10**7)}"),
            date=f"2026-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}",
        )
        codes = [ReviewedCode(code) for code in draw.sample(CODES, draw.randrange(9))]
        new = NewReview(encounter, codes, "0" * 12)
        return summary_row(changes.create(new, "key:coder", done=number % 2 == 0).review, "")

    with database.writing() as connection:
        for start in range(0, ENCOUNTERS, 10_000):
            connection.execute(tables.reviews.insert(), [row(start + n) for n in range(10_000)])
        if connection.dialect.name == "postgresql":
            # Autovacuum does this within a minute of a large import.
            connection.execute(sa.text("ANALYZE reviews"))
    database.close()


def measure(name: str, url: str | None) -> None:
    with TemporaryDirectory() as folder:
        env = {"DXLENS_DATABASE": url} if url else {}
        server = Server(Path(folder), "gateway", "--processes", 1, env=env)
        fill(Database(url, server.state))
        with server:
            token = (server.state / "review-token").read_text().strip()
            server.http.headers["authorization"] = f"Bearer {token}"
            for title, query in QUERIES.items():
                times = []
                for _ in range(9):
                    started = time.perf_counter()
                    server.http.get("/v1/reviews", params=query).raise_for_status()
                    times.append(time.perf_counter() - started)
                print(f"{name:12}{title:26}{statistics.median(times) * 1000:5.0f} ms")


def main() -> None:
    measure("SQLite", None)
    with Postgres() as postgres:
        measure("PostgreSQL", postgres.new_database())


if __name__ == "__main__":
    main()
