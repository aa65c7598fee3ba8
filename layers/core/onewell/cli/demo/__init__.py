"""The demo's invented wells and deliveries."""
