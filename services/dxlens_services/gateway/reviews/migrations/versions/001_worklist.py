"""The first tables of the worklist."""

import sqlalchemy as sa
from alembic import op

revision = "001"
down_revision = None


def _of_review() -> sa.ForeignKey:
    return sa.ForeignKey("reviews.id", ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "reviews",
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
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.Column("updated_at", sa.DateTime, nullable=False),
        sa.Column("updated_by", sa.Text, nullable=False),
        sa.Column("exported_at", sa.DateTime),
        sa.Column("search_text", sa.Text, nullable=False),
        sa.Column("notes_digest", sa.Text, nullable=False),
        sa.Column("idempotency_key", sa.Text, nullable=False),
        sa.Index("reviews_by_status", "status", "id", "setting"),
        sa.Index("reviews_by_created_at", "created_at", "id", "status", "setting"),
        sa.Index("reviews_by_updated_at", "updated_at", "id", "status", "setting"),
        sa.Index("reviews_by_date", "date", "id", "status", "setting"),
        sa.Index("reviews_by_encounter_id", "encounter_id", "id", "status", "setting"),
        sa.Index("reviews_by_exported_at", "exported_at"),
        sa.Index("reviews_by_notes", "notes_digest", "encounter_id"),
    )
    op.create_table(
        "review_encounters",
        sa.Column("review_id", sa.Text, _of_review(), primary_key=True),
        sa.Column("json", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "review_codes",
        sa.Column("review_id", sa.Text, _of_review(), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("code", sa.Text, nullable=False),
        sa.Column("verdict", sa.Text, nullable=False),
        sa.Column("poa", sa.Text),
    )
    op.create_table(
        "review_events",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("review_id", sa.Text, _of_review(), nullable=False, index=True),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("by", sa.Text, nullable=False),
        sa.Column("model_version", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("code", sa.Text, nullable=False),
        sa.Column("value", sa.Text, nullable=False),
    )
