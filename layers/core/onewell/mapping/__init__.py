"""Mapping definitions, and the transformation of raw records into WKS records."""
