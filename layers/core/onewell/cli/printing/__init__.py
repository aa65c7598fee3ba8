"""Prints the results of commands for a person to read."""
