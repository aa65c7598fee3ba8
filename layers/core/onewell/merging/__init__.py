"""Compiles merge rules, and blends a group of records into a golden record. Nothing here does I/O."""
