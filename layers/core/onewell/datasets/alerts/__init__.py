"""Lists, raises and closes alerts, and sends notifications."""
