"""The numbers of the release and of its stored format, in a module that imports nothing."""

VERSION = "0.2.0"

STORED_FORMAT = "0004"
"""The newest Alembic revision. Knowing it spares loading Alembic to open a corpus."""

TAGGER_VERSION = "1"
"""Change it when the built-in tagger would give stored tokens other tags. `info` then says so."""
