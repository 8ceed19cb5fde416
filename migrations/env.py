"""Alembic's entry point. The store passes in its connection, inside its own transaction."""

import duckdb_sqlalchemy.alembic_impl  # noqa: F401 (teaches Alembic the dialect)
from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
