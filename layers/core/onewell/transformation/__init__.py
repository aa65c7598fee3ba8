"""Stores mapping definitions, and keeps the WKS records in line with their raw records."""
