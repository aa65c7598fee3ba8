"""Does the parts of the periodic check of deliveries."""

from functools import partial

from onewell.lambdas.queues import handle_batch

handler = partial(handle_batch, "monitoring")
