"""The ports, on AWS and embedded. No business logic lives here."""
