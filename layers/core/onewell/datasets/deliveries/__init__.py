"""Evaluates and stores each dataset's delivery for a day."""
