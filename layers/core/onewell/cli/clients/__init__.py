"""The API clients through which commands work: one for a data folder, and one for a server."""
