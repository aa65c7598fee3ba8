"""WELL_HEADERS files and well lists: reading them, and writing golden wells back out."""
