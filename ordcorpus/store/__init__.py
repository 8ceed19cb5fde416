"""The relational truth, on DuckDB or PostgreSQL. Only this package knows SQL."""
