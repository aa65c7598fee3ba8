"""Reads a user's file, in any format, as rows of text."""
