"""Runs the parts of loads and of background jobs."""

from functools import partial

from onewell.lambdas.queues import handle_batch

handler = partial(handle_batch, "jobs")
