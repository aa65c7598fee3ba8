"""Loads files and shares.

A planner reads all of the input and splits it into parts before anything is stored, so a refusal leaves no trace.
Workers take each part to its golden records, and after the last part the report is written.
"""
