"""Validates and reads the definitions of feeds, datasets, calendars and quality groups."""
