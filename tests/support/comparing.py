import json


def comparable(client):
    """Golden records, less what is random or a time. A reference to a master becomes that master's contributors."""
    everything = [each for name in ("Well", "Wellbore", "Organisation") for each in client.golden(name)]
    parents = {each["id"]: [id.rpartition(":")[0] for id in each["ancestry"]["parents"]] for each in everything}
    texts = []
    for record in everything:
        kept = {name: record.get(name) for name in ("id", "kind", "acl", "legal", "tags", "meta", "data")}
        text = json.dumps(kept, sort_keys=True)
        for id, contributors in parents.items():
            text = text.replace(id, "+".join(contributors))
        texts.append(text)
    return sorted(texts)
