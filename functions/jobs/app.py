"""Plans background jobs, and runs their parts."""

from functools import partial

from onewell.lambdas.queues import handle_batch

handler = partial(handle_batch, "jobs")
