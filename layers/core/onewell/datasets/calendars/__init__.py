"""Publication days and times of day. Nothing here does I/O."""
