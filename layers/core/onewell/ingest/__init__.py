"""Loads files and shares.

A planner reads all of the input and splits it into parts before anything is stored, so a refusal leaves no trace.
If a source already has rows, workers first check each part against them, and a load that would lose much is held.
Workers then take each part to its golden records, and after the last part the report is written.
"""
