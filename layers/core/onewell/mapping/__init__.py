"""Compiles mapping definitions, and applies them to raw records. Nothing here does I/O."""
