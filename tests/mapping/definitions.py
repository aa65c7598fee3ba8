def op(type, source, target, **fields):
    field = "sourceProperties" if type in ("AGGREGATE", "CONCATENATE", "CONDITIONAL_PRIORITY") else "sourceProperty"
    return {"type": type, field: source, "targetProperty": target, **fields}


def copy(source, target, **fields):
    return op("COPY", f"data.{source}", f"data.{target}", **fields)


def constant(value, target, **fields):
    return op("CONSTANT", value, f"data.{target}", **fields)


def definition(*entries, source="acme:corp:well:1.*.*", entity="Well", version="1.*.*"):
    """Each entry is one operation, or a list of them."""
    return {
        "sourceSchemaKind": source,
        "targetSchemaKind": f"osdu:wks:master-data--{entity}:{version}",
        "mappings": [
            {"identifier": f"entry {number}", "operations": entry if isinstance(entry, list) else [entry]}
            for number, entry in enumerate(entries)
        ],
    }
