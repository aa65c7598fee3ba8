"""Well lists for tests."""

import csv
import io


def wells(count=40, first=1):
    return [
        {
            "API": f"33053{number:05}",
            "Name": f"LEASE {number}H",
            "Operator": f"Operator {number % 3}",
            "Lat": f"{47.5 + number / 1000:.3f}",
            "Long": f"{-103.5 + number / 1000:.3f}",
        }
        for number in range(first, first + count)
    ]


def as_csv(rows, without=(), **renamed):
    text = io.StringIO()
    names = [name for name in rows[0] if name not in without]
    writer = csv.writer(text)
    writer.writerow(renamed.get(name, name) for name in names)
    writer.writerows([row[name] for name in names] for row in rows)
    return text.getvalue()


def master_ids(platform):
    return {each["data"].get("FacilityName"): each["id"] for each in platform.golden()}
