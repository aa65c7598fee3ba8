"""The routes of each API, other than dataset monitoring."""
