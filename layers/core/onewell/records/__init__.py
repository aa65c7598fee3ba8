"""Stores OSDU records, with their versions, indexes and statuses."""
