"""Decides which column of a table is which attribute, from the words of its headers and a sample of its values."""
