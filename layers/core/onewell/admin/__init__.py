"""What administrators do: apply configuration, verify, back up, restore, and redrive dead letters."""
