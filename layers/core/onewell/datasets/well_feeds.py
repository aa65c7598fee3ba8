"""The ids of the feed and dataset that watch a source of wells."""

import re

WELLS_FEED, WELLS_PRODUCT = "WELLS", "HEADERS"


def provider_of(source: str) -> str:
    """Turn a source's name into the first part of an id."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", source)[:64] or "_"


def wells_dataset(source: str) -> str:
    return f"{provider_of(source)}.{WELLS_FEED}.{WELLS_PRODUCT}"


def watched_provider(id: str) -> str | None:
    """Return the first part of a feed's or dataset's id, if that stands for a source of wells."""
    parts = id.split(".")
    return parts[0] if parts[1:2] == [WELLS_FEED] else None
