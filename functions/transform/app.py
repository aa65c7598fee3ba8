"""Makes the WKS records of the raw records that each message names."""

from functools import partial

from onewell.lambdas.queues import handle_batch

handler = partial(handle_batch, "transform")
