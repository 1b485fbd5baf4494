"""Alembic runs this, on the connection that `Database` has opened and locked."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table="review_schema_version"
)
context.run_migrations()
