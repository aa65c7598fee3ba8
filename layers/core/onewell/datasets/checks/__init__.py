"""Counts a delivery's events, and runs quality checks on them. Nothing here does I/O."""
