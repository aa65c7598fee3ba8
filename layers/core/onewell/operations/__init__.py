"""What operators do: check and mend stored data, back it up, restore it, and redrive dead letters."""
