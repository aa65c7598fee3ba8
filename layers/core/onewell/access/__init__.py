"""Who is calling, and what they may do."""

from onewell.access.logs import withhold_error_texts

withhold_error_texts()  # Here, because no command or function reaches a record without importing this package.
