"""The least that stores what a load of the generated records stores: the same items and index keys, in the same tables.

It knows the input's shape and that the store is empty. It checks nothing, reads nothing back, and could neither take a
second load nor share the work. Usage: python -m benchmarks.by_hand IN FOLDER
"""

import gc
import hashlib
import re
import secrets
import sqlite3
import sys
import time
import zlib
from pathlib import Path

import orjson

from benchmarks.inputs import SOURCES, WKS_KIND
from onewell.storage.codec import encode

_SCHEMA = """
PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -32768; PRAGMA wal_autocheckpoint = 20000;
CREATE TABLE items (pk TEXT, sk TEXT, revision INTEGER, expires INTEGER, body BLOB, PRIMARY KEY (pk, sk));
CREATE TABLE index_keys (pk TEXT, sk TEXT, expires INTEGER, PRIMARY KEY (pk, sk)) WITHOUT ROWID;
"""
_WELLS_IN_A_BATCH = 400


class Batch:
    def __init__(self) -> None:
        self.items, self.keys, self.statuses = [], [], [[] for _ in range(5)]
        self.words = [{}, {}]
        self.name, self.version = secrets.token_hex(11), time.time_ns() // 1000

    def put(self, name: str, value: object, part: str = ".") -> None:
        self.items.append((f"main|{name}", part, encode(value)))

    def store(self, record: dict, words: dict | None = None, note: dict | None = None) -> None:
        id = record["id"]
        record |= {"version": self.version, "createUser": "onewell", "createTime": "2026-01-01T00:00:00.000Z"}
        self.put(f"record|{id}", [record, False, note or {}, False, 0])
        self.keys.append((f"main|kind|{record['kind']}|{zlib.crc32(id.encode()) % 16}", id))
        if words is not None:
            for word in re.findall(
                r"[^\W_]+", f"{record['data']['FacilityName']} {record['data']['FacilityID']}".lower()
            ):
                words.setdefault(word, []).append(id)

    def well(self, raws: list[dict]) -> None:
        master, data, parents = f"main:master-data--Well:wke-{secrets.token_hex(16)}", {}, []
        for raw in sorted(raws, key=lambda each: -SOURCES.index(each["data"]["Source"])):
            id = f"main:master-data--Well:{_hash(raw['id'])}"
            self.store(raw, self.words[0])
            self.store({**raw, "id": id, "kind": WKS_KIND, "ancestry": {"parents": [f"{raw['id']}:1"]}}, self.words[1])
            values = {name: [raw["data"][name]] for name in ("UWI", "FacilityID")}
            buckets = [_hash(value)[:20] for [value] in values.values()]
            self.put(f"entry|{id}", [master, self.version, [1, 0], WKS_KIND, raw["data"]["Source"], values, buckets])
            self.keys += [(f"main|bucket|{bucket}", id) for bucket in buckets]
            self.keys.append((f"main|statuses-of|{raw['id']}", ",".join([self.name] * 7)))
            for rows, subject in zip(self.statuses, (raw["id"], raw["id"], id, id, master), strict=True):
                rows.append((subject, "SUCCESS", "Record stored", 0, self.version, raw["id"], self.version))
            data |= raw["data"]
            parents.append(f"{id}:{self.version}")
        golden = {**raws[0], "id": master, "kind": WKS_KIND.replace("wks", "wke"), "data": data}
        self.store({**golden, "ancestry": {"parents": parents}}, note={"members": dict.fromkeys(parents, (1, 0))})

    def commit(self, database: sqlite3.Connection) -> None:
        for number, rows in enumerate(self.statuses):
            self.put("statuses|load", rows, f"{self.name}{number}")
        for words, step in zip(self.words, (40, 12), strict=True):
            for word, ids in words.items():
                packs = (" ".join(ids[start : start + step]) for start in range(0, len(ids), step))
                self.keys += [(f"main|word|{word[0]}", f"{word}|{pack}") for pack in packs]
        with database:
            database.executemany("INSERT INTO items VALUES (?, ?, 1, NULL, ?)", self.items)
            database.executemany("INSERT OR IGNORE INTO index_keys VALUES (?, ?, NULL)", sorted(self.keys))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def load(file: Path, folder: Path) -> None:
    wells: dict[str, list[bytes]] = {}
    with file.open("rb") as lines:
        for line in lines:
            wells.setdefault(orjson.loads(line)["data"]["UWI"], []).append(line)
    folder.mkdir()
    database = sqlite3.connect(folder / "onewell.db")
    database.executescript(_SCHEMA)
    groups = [wells[number] for number in sorted(wells)]
    for start in range(0, len(groups), _WELLS_IN_A_BATCH):
        batch = Batch()
        for lines in groups[start : start + _WELLS_IN_A_BATCH]:
            batch.well([orjson.loads(line) for line in lines])
        batch.commit(database)
    database.close()


if __name__ == "__main__":
    gc.disable()
    load(Path(sys.argv[1]), Path(sys.argv[2]))
