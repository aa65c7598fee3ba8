"""Updates the golden records of the WKS records that each message names."""

from functools import partial

from onewell.lambdas.queues import handle_batch

handler = partial(handle_batch, "master")
