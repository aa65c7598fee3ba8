"""The OSDU Search API over stored records."""
