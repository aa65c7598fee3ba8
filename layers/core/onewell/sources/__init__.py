"""Stores source documents, and each source's well rows as raw records."""
