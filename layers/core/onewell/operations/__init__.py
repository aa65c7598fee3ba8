"""Looking after stored data: checking it, copying it, and retrying what was set aside."""
