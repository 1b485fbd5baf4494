"""The worklist's API, on a real gateway with each database."""

import csv
import io
import json
import random
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import httpx
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from fhir.resources.R4B.claim import Claim

from dxlens.api.encounters import EncounterNote, EncounterRequest
from dxlens.api.reviews import NewReview
from dxlens.errors import SetupError
from dxlens_services.gateway.reviews import changes, tables
from dxlens_services.gateway.reviews.database import Database
from dxlens_services.gateway.reviews.store import Store
from dxlens_training.corpora import load_corpus
from tests.support.postgres import Postgres
from tests.support.servers import Server, eventually

SCOPES = {"ann": "review", "bob": "predict,review", "ehr": "predict,explain,records"}
KEYS = {name: f"the-key-of-{name}-for-tests" for name in SCOPES}
STAY = {
    "id": "=stay-1",
    "patient": {"id": "p7", "age": 71, "sex": "female"},
    "admitted": "2026-11-03",
    "date": "2026-11-07",
    "notes": [
        {"type": "admission", "text": "Pneumonia. 😀\r\nHypertension."},
        {"type": "discharge", "text": "Pneumonia, treated. Former smoker."},
    ],
}
CLAIM = [
    {"code": "J18.9", "verdict": "accepted", "poa": "Y"},
    {"code": "R05.9", "verdict": "rejected", "poa": None},
    {"code": "I10", "verdict": "accepted", "poa": "N"},
    {"code": "Z87.891", "verdict": "accepted", "poa": "exempt"},
]


class Caller(httpx.Client):
    def __init__(self, server, name):
        headers = {"authorization": f"Bearer {KEYS[name]}"}
        super().__init__(base_url=server.url, headers=headers, timeout=120, trust_env=False)

    def add(self, text=None, **encounter):
        encounter = {"notes": [{"text": text}], **encounter}
        return self.post("/v1/reviews", json={"encounter": encounter}).raise_for_status().json()

    def read(self, review, part=""):
        return self.get(f"/v1/reviews/{review['id']}{part}")

    def change(self, review, **change):
        body = {"version": review["version"], **change}
        return self.patch(f"/v1/reviews/{review['id']}", json=body)

    def finish(self, review, codes=CLAIM):
        return self.change(review, codes=codes, status="done").raise_for_status().json()

    def find(self, **query):
        return self.get("/v1/reviews", params=query).raise_for_status().json()

    def export(self, file_format, **options):
        body = {"format": file_format, **options}
        return self.post("/v1/reviews:export", json=body).raise_for_status()

    def add_file(self, text, **query):
        return self.post("/v1/reviews:import", params=query, content=text).json()


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def server(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    (folder / "keys").write_text("\n".join(f"{n} {KEYS[n]} {SCOPES[n]}" for n in KEYS))
    postgres = Postgres().__enter__() if request.param == "postgresql" else None
    if postgres:
        request.addfinalizer(postgres.__exit__)
    url = postgres and postgres.new_database()
    options = ["--api-keys", folder / "keys", "--processes", 2]
    with Server(folder, "gateway", *options, env=url and {"DXLENS_DATABASE": url}) as server:
        server.postgres, server.database = postgres, Database(url, server.state)
        yield server
        server.database.close()


@pytest.fixture
def ann(server):
    with Caller(server, "ann") as caller:
        yield caller
    with server.database.writing() as connection:
        connection.execute(tables.reviews.delete())


@pytest.fixture
def bob(server):
    with Caller(server, "bob") as caller:
        yield caller


def kill_and_restart(server):
    for process in [*server.children(), server.process]:
        process.kill()
    server.process.wait()
    server.start()


def test_a_review_keeps_its_verdicts_and_who_gave_them(server, ann, bob):
    review = ann.add(**STAY)
    assert (review["status"], review["note_count"], review["patient_id"]) == ("new", 2, "p7")
    review = ann.change(
        review, codes=[{"code": "i10"}, {"code": "J189"}], model_version="m1"
    ).json()
    assert (review["status"], review["claim"]) == ("in_progress", ["I10", "J18.9"])
    review = ann.change(review, status="waiting").json()
    review = bob.change(review, codes=CLAIM[:3]).json()
    assert review["status"] == "waiting"
    assert ann.read(review).json() == review
    assert [note["text"] for note in review["encounter"]["notes"]] == [
        note["text"] for note in STAY["notes"]
    ]

    events = ann.read(review, "/history").json()["events"]
    assert [(e["by"], e["action"], e["code"], e["value"]) for e in events] == [
        ("key:ann", "created", "", ""),
        ("key:ann", "verdict", "I10", "accepted"),
        ("key:ann", "verdict", "J18.9", "accepted"),
        ("key:ann", "status", "", "in_progress"),
        ("key:ann", "status", "", "waiting"),
        ("key:bob", "poa", "I10", "N"),
        ("key:bob", "poa", "J18.9", "Y"),
        ("key:bob", "verdict", "R05.9", "rejected"),
        ("key:bob", "order", "", "J18.9 R05.9 I10"),
    ]
    served = bob.get("/v1/model").json()["model_version"]
    assert (events[1]["model_version"], events[-1]["model_version"]) == ("m1", served)
    assert abs(datetime.fromisoformat(events[-1]["at"]) - datetime.now(UTC)) < timedelta(minutes=5)


def test_of_people_who_edit_one_version_only_one_wins(ann, bob):
    review = ann.add("Gout.")

    def edit(number):
        codes = [{"code": f"M10.07{number}"}]
        return (ann, bob)[number % 2].change(review, codes=codes, idempotency_key=f"k{number}")

    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(edit, range(8)))
    assert sorted(reply.status_code for reply in replies) == [200] + [409] * 7
    winner = next(number for number, reply in enumerate(replies) if reply.is_success)
    assert edit(winner).json() == ann.read(review).json() == replies[winner].json()


def test_stored_notes_need_the_scope_and_every_read_is_audited(server, ann):
    review = ann.add("Zebulon has asthma.")
    one = f"/v1/reviews/{review['id']}"
    calls = [("GET", "/v1/reviews"), ("GET", one), ("GET", f"{one}/history")]
    calls += [("PATCH", one), ("DELETE", one), ("POST", "/v1/reviews")]
    calls += [("POST", "/v1/reviews:export"), ("POST", "/v1/reviews:import")]
    with Caller(server, "ehr") as ehr:
        assert {ehr.request(*call).status_code for call in calls} == {403}
    assert {server.http.request(*call).status_code for call in calls} == {401}

    for call in calls[:3]:
        reply = ann.request(*call)
        assert reply.headers["cache-control"] == "no-store"
        lines = server.audit_entries()
        [line] = [line for line in lines if line["request_id"] == reply.headers["x-request-id"]]
        assert (line["caller"], line["documents"]) == ("key:ann", [review["id"]])
    assert ann.get("/v1/reviews/Zebulon").status_code == 404
    assert "Zebulon" not in str(server.audit_entries()) + server.log


def test_bad_requests_are_refused_and_change_nothing(ann):
    review = ann.add("Diabetes.")
    for change in [
        {"codes": [{"code": "I10"}, {"code": "i10"}]},
        {"codes": [{"code": "Zebulon"}]},
        {"encounter": {"notes": [{"text": " "}]}},
        {"encounter": {"id": "a\0", "notes": [{"text": "Gout."}]}},
        {"status": "lost"},
        {"version": 2**63},
    ]:
        reply = ann.change(review, **change)
        assert reply.status_code == 400 and "Zebulon" not in reply.text
    refused = ann.change(review, codes=[{"code": "E11.2"}], status="done")
    assert refused.status_code == 412 and "E11.2" in refused.text
    assert ann.read(review).json() == review

    ann.change(review, codes=[{"code": "E11.2"}], status="done", allow_unbillable=True)
    assert ",E11.2," in ann.export("csv").text and ",no," in ann.export("csv", again=True).text


def test_an_encounter_is_added_once_unless_its_facts_differ(ann):
    first = ann.add("Asthma.\nGout.", patient={"age": 50})
    assert ann.add("Asthma.\r\nGout. ", setting="outpatient") == first
    others = [{"patient": {"age": 51}}, {"id": "e2"}, {"procedures": ["0BH17EZ"]}]
    assert len({first["id"], *(ann.add("Asthma.\nGout.", **facts)["id"] for facts in others)}) == 4


def test_the_worklist_is_filtered_sorted_and_paged(ann):
    ann.add("Gout, 100% sure.", id="c", date="2026-02-01", setting="outpatient")
    ann.add("Ménière's disease.", id="b")
    ann.finish(ann.add(**{**STAY, "id": "a"}))

    def ids(**query):
        return "".join(review["encounter_id"] for review in ann.find(**query)["reviews"])

    assert [ids(), ids(descending=True), ids(limit=1, offset=1)] == ["cba", "abc", "b"]
    assert [ids(sort="date"), ids(sort="date", descending=True)] == ["bca", "acb"]
    assert [ids(status="open"), ids(status="done"), ids(setting="outpatient")] == ["cb", "a", "c"]
    assert [ids(q=q) for q in ("MÉNIÈRE", "j189 p7", "%", "_", "r05")] == ["b", "a", "c", "", ""]
    page = ann.find(status="done")
    assert page["total"] == 1
    assert page["counts"] == {"new": 2, "in_progress": 0, "waiting": 0, "done": 1}


def test_finished_claims_leave_as_csv_and_fhir(ann):
    review = ann.finish(ann.add(**STAY))
    ann.add("Not finished.")
    page = ann.export("csv")
    rows = list(csv.DictReader(io.StringIO(page.content.decode("utf-8-sig"))))
    assert [(row["sequence"], row["code"], row["poa"]) for row in rows] == [
        ("1", "J18.9", "Y"),
        ("2", "I10", "N"),
        ("3", "Z87.891", "exempt"),
    ]
    assert (rows[0]["encounter_id"], rows[0]["drg"]) == ("'=stay-1", "195")
    assert ann.export("csv", after=page.headers["x-next-after"]).text == ""
    assert ann.export("fhir").headers["x-review-count"] == "0"

    claim = Claim.model_validate_json(ann.export("fhir", again=True).text)
    assert (claim.status, claim.patient.identifier.value) == ("draft", "p7")
    assert [
        (
            each.diagnosisCodeableConcept.coding[0].code,
            each.onAdmission and each.onAdmission.coding[0].code,
        )
        for each in claim.diagnosis
    ] == [("J18.9", "y"), ("I10", "n"), ("Z87.891", None)]
    assert claim.diagnosis[0].type[0].coding[0].code == "principal"

    assert ann.read(review).json()["exported_at"]
    reopened = ann.change(review, codes=CLAIM[:1]).json()
    assert (reopened["status"], reopened["exported_at"]) == ("in_progress", None)


def test_training_data_has_rejections_and_comes_back_whole(ann, tmp_path):
    stay = ann.finish(ann.add(**STAY))
    refused = ann.finish(ann.add("Cough.", id="none"), CLAIM[1:2])
    (tmp_path / "reviews.jsonl").write_bytes(content := ann.export("training").content)
    lines = {line["id"]: line for line in map(json.loads, content.splitlines())}
    assert (lines["none"]["labels"], lines["none"]["rejected"]) == ([], ["R05.9"])
    assert ann.read(stay).json()["exported_at"] is None
    records = load_corpus(tmp_path / "reviews.jsonl").records
    assert ("J18.9", "I10", "Z87.891") in [tuple(record.labels) for record in records]

    for review in (stay, refused):
        ann.delete(f"/v1/reviews/{review['id']}")
    assert ann.add_file(content)["added"] == 2
    back = ann.read(ann.find(q="stay-1")["reviews"][0]).json()
    assert (back["status"], back["encounter"]) == ("done", stay["encounter"])
    assert sorted(back["codes"], key=str) == sorted(CLAIM, key=str)


def test_files_of_the_first_release_and_tables_are_imported(ann):
    downloaded = (
        '{"id": "5c1e09a7d3b24f68", "text": "Asthma. Gout.", "labels": ["J45.909"], '
        '"icd_version": 10, "rejected": ["M10.9"], "undecided": [], "setting": "outpatient", '
        '"model_version": "3f9c0a1e", "patient": "p1"}\n'
        '{"id": "open", "text": "HTN.", "labels": ["I10"], "undecided": ["E78.5"]}\n'
        '{"id": "heading", "text": "Diabetes.", "labels": ["E11"]}\n'
        '{"text": "Zebulon", "labels": ["401.9"], "icd_version": 9}\n'
        "Zebulon\n"
    )
    report = ann.add_file(downloaded)
    assert (report["added"], report["failed"]) == (3, 2)
    assert [problem[:6] for problem in report["problems"]] == ["line 4", "line 5"]
    assert "Zebulon" not in str(report)
    assert ann.add_file(downloaded)["already_there"] == 3
    [done] = ann.find(status="done")["reviews"]
    assert (done["claim"], done["setting"], done["patient_id"], done["model_version"]) == (
        (["J45.909"], "outpatient", "p1", "3f9c0a1e")
    )

    table = "Encounter ID;Sex;Note Type;Text\n007;F;ED;Cough.\n008;M;;Gout.\n007;F;Progress;Flu.\n"
    assert ann.add_file(table, format="csv", setting="outpatient")["added"] == 2
    [found] = ann.find(q="007 cough")["reviews"]
    assert (found["note_count"], found["sex"], found["setting"]) == (2, "female", "outpatient")
    assert "`text`" in ann.add_file("id,body\n1,Gout.", format="csv")["error"]["message"]


def test_what_is_deleted_or_edited_out_is_gone(server, ann):
    kept, edited, deleted = (ann.add(f"Zebulon{n} has gout. " * 400) for n in range(3))
    ann.change(edited, encounter={"notes": [{"text": "Asthma."}]}).raise_for_status()
    assert ann.delete(f"/v1/reviews/{ann.finish(deleted)['id']}").status_code == 204
    assert {ann.read(deleted, part).status_code for part in ("", "/history")} == {404}

    if server.postgres:
        with server.database.reading() as connection:
            rows = [connection.execute(t.select()).all() for t in tables.metadata.sorted_tables]
        stored = repr([tuple(row) for table in rows for row in table]).encode()
    else:
        stored = b"".join(path.read_bytes() for path in server.state.glob("reviews.db*"))
        assert (server.state / "reviews.db").stat().st_mode & 0o077 == 0
    assert set(re.findall(rb"ebulon\d", stored)) == {b"ebulon0"}
    assert kept["id"].encode() in stored and deleted["id"].encode() not in stored


def test_a_scrub_leaves_no_copy_of_rows_that_changed_pages(tmp_path):
    draw, database = random.Random(2), Database(None, tmp_path)
    store, live = Store(database), {}
    for batch in range(3):
        for number in range(batch * 500, batch * 500 + 500):
            note = EncounterNote(f"mark{number:04} " * draw.choice([1, 8, 30, 120]))
            live[f"mark{number:04}"] = changes.create(NewReview(EncounterRequest([note])), "ann")
        store.add(list(live.values())[-500:])
        gone = [live.pop(mark).review for mark in draw.sample(list(live), 350)]
        store.mark_exported(gone, "ann", "csv")
        store.expire(datetime.now(UTC))
    database.scrub()
    marks = re.findall(rb"mark\d{4}", (tmp_path / "reviews.db").read_bytes())
    assert set(map(bytes.decode, marks)) == set(live)


def test_200_verdicts_survive_kills_and_only_exported_reviews_expire(server, ann):
    expired, recent, _ = [ann.finish(ann.add(f"Note {number}.")) for number in range(3)]
    ann.export("csv")
    unexported = ann.finish(ann.add("Finished, and never exported."))
    with server.database.writing() as connection:
        for review, days in [(expired, 30.1), (recent, 29.9)]:
            exported_at = datetime.now(UTC) - timedelta(days)
            own = tables.reviews.update().where(tables.reviews.c.id == review["id"])
            connection.execute(own.values(exported_at=exported_at))
        connection.execute(tables.reviews.update().values(updated_at=datetime(2001, 1, 1)))

    review, codes = ann.add("Many codes."), [f"S{n // 10 + 10}.{n % 10}" for n in range(200)]
    kills = {70: lambda: kill_and_restart(server), 140: lambda: kill_and_restart(server)}
    if postgres := server.postgres:
        kills[140] = lambda: (postgres.crash(), postgres.start())

    def save(count):
        lines = [{"code": code} for code in codes[:count]]
        try:
            reply = ann.change(review, codes=lines, idempotency_key=str(count))
        except httpx.TransportError:
            return None
        return None if reply.status_code == 503 else reply.raise_for_status().json()

    # Each kill comes while the verdicts go on, and a verdict that gets no answer is sent again.
    killers = []
    for count in range(1, 201):
        if count in kills:
            [killer.join() for killer in killers]
            killers.append(threading.Thread(target=kills[count]))
            killers[-1].start()
        review = eventually(lambda count=count: save(count), 240)
    killers[-1].join()

    assert eventually(lambda: ann.read(review).is_success)
    assert ann.read(review).json()["claim"] == codes
    events = ann.read(review, "/history").json()["events"]
    assert [event["code"] for event in events if event["action"] == "verdict"] == codes
    eventually(lambda: ann.read(expired).status_code == 404)
    assert ann.read(recent).is_success and ann.read(unexported).is_success


@pytest.mark.parametrize("server", ["postgresql"], indirect=True)
def test_a_database_that_is_down_stops_reviews_but_not_predictions(server, bob):
    server.postgres.crash()
    try:
        assert bob.get("/v1/reviews").json()["error"]["code"] == "unavailable"
        assert bob.post("/v1/predict", json={"text": "Gout."}).is_success
    finally:
        server.postgres.start()
    assert bob.get("/v1/reviews").is_success


def test_the_migrations_make_the_tables_that_the_code_expects(server):
    with server.database.reading() as connection:
        options = {"version_table": "review_schema_version", "compare_type": False}
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, tables.metadata) == []


def test_a_wrong_url_or_a_later_schema_is_named(tmp_path):
    with pytest.raises(SetupError, match="postgresql://") as raised:
        Database("mysql://user:hunter2@host/name", tmp_path)
    assert "hunter2" not in str(raised.value)
    with Database(None, tmp_path).writing() as connection:
        connection.execute(sa.text("UPDATE review_schema_version SET version_num = '999'"))
    with pytest.raises(SetupError, match="later dxlens"), Database(None, tmp_path).reading():
        pass
