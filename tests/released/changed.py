"""Names each way in which a well's answer rightly differs from the release's, and checks its new value."""

import re

COLUMNS = "data.ExtensionProperties."
NORTH_DAKOTA = "main:master-data--GeoPoliticalEntity:NORTH-DAKOTA-"
SHARED_ARRAYS = ("data.GeoContexts", "data.FacilityEvents", "data.NameAliases", "data.VerticalMeasurements")
NEW_ALIAS_TYPES = {"FormerName", "Licence", "LandLocation"}

# This Wellbore now follows the rule that was saved for Wells, which prefers the state to the partner.
WELLBORE, PARTNER, STATE = (
    f"main:master-data--Wellbore:{each}"
    for each in (
        "wke-e89e17f75a6868521cb1b3ddacc3d787",
        "deca9d50909b0bed849a3de8b77621c1",
        "1c49a9f00d453eb6dd59d4b272149214",
    )
)
FROM_THE_STATE = {"CURRENT_OPERATOR": "Sample Ridge Energy", "MEASURED_DEPTH": "19850", "LEAD_DATASOURCE": "state"}


def without_changes(then, now):
    """Return a reply as the release would have given it, wherever it has changed in one of the ways named here."""
    if isinstance(then, list) and isinstance(now, list):
        if any(isinstance(each, str) and ":master-data--GeoPoliticalEntity:" in each for each in then):
            return [each for each in now if not each.startswith(NORTH_DAKOTA)]  # The state is now filled in.
        if any(isinstance(each, str) and ":reference-data--AliasNameType:" in each for each in then):
            assert {each.rpartition(":")[2] for each in now if each not in then} == NEW_ALIAS_TYPES
            return [each for each in now if each in then]
        return [without_changes(*pair) for pair in zip(then, now, strict=True)] if len(then) == len(now) else now
    if not (isinstance(then, dict) and isinstance(now, dict)):
        return now
    if "LEAD_DATASOURCE" in then:
        return _exported_row(then, now)
    if f"{COLUMNS}DATASOURCE" in then.get("provenance", ()):
        return {**now, "provenance": _provenance(then["masterId"], then["provenance"], now["provenance"])}
    if "contributors" in then and any(each["path"] == f"{COLUMNS}DATASOURCE" for each in then.get("attributes", ())):
        return {**now, "attributes": _attributes(then["attributes"], now["attributes"])}
    if "GeoContexts" in now and "GeoContexts" in then:
        return {**now, "GeoContexts": [each for each in now["GeoContexts"] if NORTH_DAKOTA not in str(each)]}
    return {name: without_changes(then.get(name), value) for name, value in now.items()}


def _exported_row(then, now):
    """The state and county are filled from the API number, and the county has its Census name."""
    expected = then | FROM_THE_STATE if then["MASTER_ID"] == WELLBORE else dict(then)
    if then["API10"].startswith("33053"):
        expected |= {"STATE": "ND", "COUNTY": "McKenzie"}
    return {name: then[name] if name in then and value == expected[name] else value for name, value in now.items()}


def _provenance(master, then, now):
    """An array that is not one contributor's is listed by element, and an override reaches column and attribute."""
    shown = dict(now)
    for path, origin in then.items():
        elements = [each for at, each in now.items() if re.fullmatch(rf"{path}\[\d+]", at)]
        is_split = path in SHARED_ARRAYS and (origin in elements or elements == [then.get(f"{COLUMNS}SPUD_DATE")])
        is_overridden = path == f"{COLUMNS}WELL_NAME" and now[path] == then["data.FacilityName"]
        is_preferred = (master, origin, now.get(path)) == (WELLBORE, PARTNER, STATE)
        if is_split or is_overridden or is_preferred:
            shown[path] = origin
    return shown


def _attributes(then, now):
    """Each value now has its real reason, and there are more values. Those that were listed keep their origins."""
    by_path = {each["path"]: each for each in now}
    shown = []
    for old in then:
        path = old["path"]
        new = by_path.get(path)
        if path in SHARED_ARRAYS:
            whole = new["value"] if new else [each["value"] for each in now if each["path"].startswith(f"{path}[")]
            new = old if all(each in whole for each in _still_true(old["value"], by_path)) else new
        elif path == f"{COLUMNS}COUNTY":
            new = old if new["value"] == "McKenzie" else new
        elif path == f"{COLUMNS}WELL_NAME" and new["rule"].startswith("overridden"):
            new = old if new["value"] == by_path["data.FacilityName"]["value"] else new
        shown.append(new and {**new, "rule": old["rule"]})
    return shown


def _still_true(elements, by_path):
    """An override of the spud date now replaces its event."""
    spud = by_path.get(f"{COLUMNS}SPUD_DATE", {"rule": ""})
    if not spud["rule"].startswith("overridden"):
        return elements
    event = {"EffectiveDateTime": f"{spud['value']}T00:00:00Z"}
    return [each | event if "EffectiveDateTime" in each else each for each in elements]
