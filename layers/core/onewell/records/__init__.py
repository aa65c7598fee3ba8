"""OSDU records: kinds, paths, conditions and storage."""
