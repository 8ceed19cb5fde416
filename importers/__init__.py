"""Importer definitions: one TOML file for each kind of source."""
