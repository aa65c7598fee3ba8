"""Explains golden records to stewards, lists their review cases, takes their decisions and tries records out."""
