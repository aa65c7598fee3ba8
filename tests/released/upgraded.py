"""Takes out of a reply what the upgrade has added, so that the rest can be compared with the release's."""

from onewell.admin.upgrade import UPGRADE_JOB
from onewell.osdu.records import parent_ids


def as_released(then, now, read_version):
    """The upgrade may add statuses, and a version to a record. The release's version must still be there."""
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [as_released(*pair, read_version) for pair in zip(then, now, strict=True)]
    if not (isinstance(then, dict) and isinstance(now, dict)):
        return now
    if "id" in then and then["id"] == now.get("id") and now.get("version", 0) > then.get("version", float("inf")):
        if "data" not in then:
            now = {**now, "version": then["version"]}
        elif sorted(parent_ids(then)) == sorted(parent_ids(now)):
            return read_version(then["id"], then["version"])
    if "versions" in then and "versions" in now:
        return {**now, "versions": now["versions"][: len(then["versions"])]}
    if "count" in then and isinstance(now.get("results"), list):
        earlier = [each for each in now["results"] if each.get("correlationId") != UPGRADE_JOB]
        now = {**now, "results": earlier, "count": now["count"] - len(now["results"]) + len(earlier)}
    if now.get("__UPDATED_AT", "") > then.get("__UPDATED_AT", "~"):
        now = {**now, "__UPDATED_AT": then["__UPDATED_AT"]}
    return {name: as_released(then.get(name), value, read_version) for name, value in now.items()}
