"""Every route of dataset monitoring. The functions come last, as their paths would match any other's."""

from onewell.api import calendars_and_groups, dataset_definitions, dataset_deliveries, dataset_functions
from onewell.api.routing import Routes

GROUPS: tuple[Routes, ...] = (
    dataset_definitions.routes,
    dataset_deliveries.routes,
    dataset_functions.routes,
    calendars_and_groups.calendars,
    calendars_and_groups.groups,
)
