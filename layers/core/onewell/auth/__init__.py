"""Authenticates callers, and says what their role and groups allow."""
