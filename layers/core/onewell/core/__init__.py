"""Helpers that know nothing of wells or storage: errors, JSON, paths, validation, retries and sorting."""
