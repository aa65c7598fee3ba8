"""The route that tells a client whether it has named a partition with data."""

from onewell.api.routing import Call, Routes
from onewell.auth.principal import Role
from onewell.reporting.partitions import PartitionSummary, describe_partition

routes = Routes("Wells", "/api/wells/v1")


@routes.add("GET", "/partition", Role.viewer)
def get_partition(call: Call) -> PartitionSummary:
    """Say whether the partition has data, and list its entities."""
    return describe_partition(call.services.context, call.caller.partitions)
