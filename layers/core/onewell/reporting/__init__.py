"""Reads records out for a caller: export, search and statuses."""
