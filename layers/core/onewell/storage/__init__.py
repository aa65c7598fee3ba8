"""The ports to the outside, and the stored format: documents, key names and queue messages."""

from onewell.core.logs import withhold_error_texts

withhold_error_texts()  # Here, because no command or function reaches a record without importing this package.
