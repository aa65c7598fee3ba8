"""Stores rules, decisions and the match index, and keeps the golden records in line with them."""
