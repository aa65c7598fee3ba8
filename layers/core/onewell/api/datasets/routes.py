"""Every route of dataset monitoring. The functions come last, as their paths would match any other's."""

from onewell.api.datasets import calendars_and_groups, definitions, deliveries, functions
from onewell.api.routing import Routes

GROUPS: tuple[Routes, ...] = (
    definitions.routes,
    deliveries.routes,
    functions.routes,
    calendars_and_groups.calendars,
    calendars_and_groups.groups,
)
