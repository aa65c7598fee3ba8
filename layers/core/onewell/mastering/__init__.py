"""Match rules, merge rules and the golden records they make."""
