"""The web workbench and the HTTP API."""
