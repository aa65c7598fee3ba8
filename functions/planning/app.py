"""Reads files and splits them into parts, plans jobs, and writes the reports of loads."""

from functools import partial

from onewell.lambdas.queues import handle_batch

handler = partial(handle_batch, "planning")
