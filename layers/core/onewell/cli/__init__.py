"""The `onewell` command."""
