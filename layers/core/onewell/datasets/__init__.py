"""Monitors whether each dataset arrived complete, on time and valid."""
