"""Checks the deliveries whose timers are due, and sends notifications."""

from functools import partial

from onewell.lambdas.queues import handle_batch

handler = partial(handle_batch, "monitoring")
