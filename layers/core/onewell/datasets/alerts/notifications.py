"""Sends what was stored along with a change: notices, alerts for people, and the starts of loaders' processes."""

from collections.abc import Sequence
from typing import cast

import orjson

from onewell.core.json import Json
from onewell.datasets.deliveries.outbox import LoaderStart, Notice
from onewell.datasets.deliveries.types import DatasetAlert
from onewell.datasets.text import one_line
from onewell.storage import keys
from onewell.storage.context import Context
from onewell.storage.documents import MAIN

_SENT_SECONDS = 15 * 24 * 3600  # longer than a queue keeps a message


class Notifier:
    def __init__(self, context: Context) -> None:
        self._context = context

    def publish(self, outgoing: Sequence[Json]) -> None:
        """Send notifications, and mark each as sent. Only a crash between the two repeats one, under the same id."""
        starts = {each["id"]: cast("LoaderStart", each) for each in outgoing if "process" in each}
        notices = {each["eventId"]: cast("Notice", each) for each in outgoing if "eventId" in each}
        mail = {f"mail-{id}": each["alert"] for id, each in notices.items() if "alert" in each}
        for id in self._context.documents.lookup(keys.SENT_NOTIFICATION, [*starts, *notices, *mail], 1):
            for waiting in (starts, notices, mail):
                waiting.pop(id, None)
        sent: list[str] = []
        try:
            if mail:
                subject, text = _compose_email(list(mail.values()), self._context.partition)
                self._context.backend.topics.publish(
                    "alerts", text.encode(), {"data-partition-id": self._context.partition}, subject
                )
                sent += mail
            for id, start in starts.items():
                self._context.send_json("loaders", [{**start}])
                sent.append(id)
            for id, notice in notices.items():
                attributes = {
                    "service": notice["service"],
                    "action": notice["action"],
                    "id": notice["id"],
                    "source": notice["source"],
                }
                self._context.backend.topics.publish(
                    "datasets", orjson.dumps(notice), {**attributes, "data-partition-id": self._context.partition}
                )
                sent.append(id)
        finally:
            self._context.documents.index(((keys.SENT_NOTIFICATION + id, MAIN) for id in sent), _SENT_SECONDS)


def _compose_email(alerts: Sequence[DatasetAlert], partition: str) -> tuple[str, str]:
    """Write one email for the alerts that come together."""
    first, opened = alerts[0], sum(alert["status"] == "open" for alert in alerts)
    if len(alerts) == 1:
        subject = f"{first['kind']} alert{'' if opened else ' closed'}: {first['dsid']} for {first['ondate']}"
    else:
        subject = f"{len(alerts)} dataset alerts: {opened} open, {len(alerts) - opened} closed"
    paragraphs = [
        f"{'OPEN' if alert['status'] == 'open' else 'CLOSED'}: {one_line(alert['message'])[:400]}\n"
        + (f"Closed by {alert['closedBy']}: {one_line(alert['reason'])[:80]}\n" if "closed" in alert else "")
        + f"Impact {alert['impact']}, raised {alert['timestamp']} by {alert['origin']}, id {alert['_id']}"
        for alert in sorted(alerts, key=lambda alert: (alert["status"] != "open", alert["_id"]))
    ]
    return f"[onewell] {subject}"[:99], "\n\n".join([*paragraphs, f"Partition: {partition}\n"])
