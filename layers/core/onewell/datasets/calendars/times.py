"""A feed's times of day, such as `+05:00 EU1`."""

import re
from datetime import UTC, date, datetime, time
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, available_timezones

from onewell.core.errors import Invalid
from onewell.datasets.ids import DAY
from onewell.datasets.text import quoted

_ALIASES = {"EU1": "Europe/London", "EU2": "Europe/Berlin"}
_TIME = re.compile(r"(\+?)([01][0-9]|2[0-3]):([0-5][0-9])(?: (\S+))?")
_known_zones = cache(available_timezones)


def zone(name: str) -> ZoneInfo:
    return ZoneInfo(_ALIASES.get(name, name))


def check_zone(name: str) -> str:
    # The list leaves out files that only some machines have, and spellings that only some file systems forgive.
    if name not in ("UTC", *_ALIASES) and (name == "localtime" or name not in _known_zones()):
        hint = "use UTC, EU1, EU2 or a name such as America/Chicago"
        raise Invalid("", f"{quoted(name)} is not a time zone", hint)
    return name


def check_time(text: str) -> str:
    if not (match := _TIME.fullmatch(text)):
        raise Invalid("", f"{quoted(text)} is not a time", "write HH:mm and a zone, as in '09:00 EU1' or '+05:00 UTC'")
    check_zone(match[4] or "UTC")
    return text


def zone_name(text: str | None, default: str | None) -> str:
    """Return the time's own zone, else the feed's `timezone`, else UTC."""
    return (text or "").partition(" ")[2] or default or "UTC"


@lru_cache(4096)
def instant(text: str, default_zone: str | None, ondate: date) -> datetime:
    """Convert a time of day to an instant in UTC, as Python subtracts two times of one zone by the wall clock."""
    day = ondate + DAY if text.startswith("+") else ondate
    clock = time.fromisoformat(text.lstrip("+")[:5])
    return datetime.combine(day, clock, zone(zone_name(text, default_zone))).astimezone(UTC)


def midnight(day: date, name: str) -> datetime:
    return instant("00:00", name, day)


def time_of_day(moment: datetime, name: str, ondate: date) -> str:
    local = moment.astimezone(zone(name))
    return f"{'+' if local.date() > ondate else ''}{local:%H:%M} {name}"
