"""Alembic runs this inside the workspace's own transaction, so that a migration is whole or absent."""

from alembic import context

from sarcover.workspace.tables import Row

context.configure(context.config.attributes["connection"], target_metadata=Row.metadata, render_as_batch=True)
context.run_migrations()
