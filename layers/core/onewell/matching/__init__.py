"""Compiles match rules, and groups the records that describe one thing. Nothing here does I/O."""
