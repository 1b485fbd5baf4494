"""The worklist's tables. A change here needs a migration in migrations/versions."""

from datetime import UTC, datetime

import sqlalchemy as sa

metadata = sa.MetaData()


class UtcTime(sa.TypeDecorator[datetime]):
    """SQLite keeps no time zone, so times are stored in UTC without one."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def _of_review() -> sa.ForeignKey:
    return sa.ForeignKey("reviews.id", ondelete="CASCADE")


# Notes and verdicts have tables of their own, so that a search scans only these short rows.
reviews = sa.Table(
    "reviews",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("encounter_id", sa.Text, nullable=False),
    sa.Column("patient_id", sa.Text, nullable=False),
    sa.Column("age", sa.Double),
    sa.Column("sex", sa.Text),
    sa.Column("setting", sa.Text, nullable=False),
    sa.Column("date", sa.Text),
    sa.Column("note_count", sa.Integer, nullable=False),
    sa.Column("preview", sa.Text, nullable=False),
    sa.Column("claim", sa.JSON, nullable=False),
    sa.Column("model_version", sa.Text, nullable=False),
    sa.Column("created_at", UtcTime, nullable=False),
    sa.Column("updated_at", UtcTime, nullable=False),
    sa.Column("updated_by", sa.Text, nullable=False),
    sa.Column("exported_at", UtcTime),
    sa.Column("search_text", sa.Text, nullable=False),
    sa.Column("notes_digest", sa.Text, nullable=False),
    sa.Column("idempotency_key", sa.Text, nullable=False),
    # One for each order of the list. Each holds the filters too, so a page is found in it alone.
    sa.Index("reviews_by_status", "status", "id", "setting"),
    sa.Index("reviews_by_created_at", "created_at", "id", "status", "setting"),
    sa.Index("reviews_by_updated_at", "updated_at", "id", "status", "setting"),
    sa.Index("reviews_by_date", "date", "id", "status", "setting"),
    sa.Index("reviews_by_encounter_id", "encounter_id", "id", "status", "setting"),
    sa.Index("reviews_by_exported_at", "exported_at"),
    sa.Index("reviews_by_notes", "notes_digest", "encounter_id"),
)

encounters = sa.Table(
    "review_encounters",
    metadata,
    sa.Column("review_id", sa.Text, _of_review(), primary_key=True),
    sa.Column("json", sa.LargeBinary, nullable=False),
)

codes = sa.Table(
    "review_codes",
    metadata,
    sa.Column("review_id", sa.Text, _of_review(), primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("code", sa.Text, nullable=False),
    sa.Column("verdict", sa.Text, nullable=False),
    sa.Column("poa", sa.Text),
)

events = sa.Table(
    "review_events",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("review_id", sa.Text, _of_review(), nullable=False, index=True),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("at", UtcTime, nullable=False),
    sa.Column("by", sa.Text, nullable=False),
    sa.Column("model_version", sa.Text, nullable=False),
    sa.Column("action", sa.Text, nullable=False),
    sa.Column("code", sa.Text, nullable=False),
    sa.Column("value", sa.Text, nullable=False),
)
