from datetime import datetime

from onewell.context import Context


def report_well_load(
    context: Context, source: str, load_id: str, at: datetime, *, accepted: int, rejected: int, no_news: bool = False
) -> None: ...
