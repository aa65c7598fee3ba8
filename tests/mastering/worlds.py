"""Small random worlds of records and rules, in the reference's form and in the product's."""

from tests.mastering.reference import Rules
from tests.support.platform import match_rules, record

KEYS = ("name", "code", "alias")
SOURCES = ("A", "B", "C")


def random_record(chance, id):
    return {
        "id": id,
        "source": chance.choice(SOURCES),
        "name": set(chance.sample("xyz", chance.choice([0, 1, 1, 1]))),
        "code": set(chance.sample("1234", chance.choice([0, 1, 1]))),
        "alias": set(chance.sample("pqrst", chance.choice([0, 1, 1, 2]))),
    }


def random_rules(chance):
    priorities = [chance.sample(KEYS, chance.choice([1, 1, 2])) for _ in range(chance.randint(1, 3))]
    return Rules(priorities, chance.sample(KEYS, chance.choice([0, 0, 1])))


def as_wks(plain):
    data = {key: [{"value": value} for value in sorted(plain.get(key, ()))] for key in KEYS}
    return record(plain["id"], plain["source"], **data)


def as_payload(source, rules):
    def key(name):
        return {"matchKey": f"data.{name}[#].value"}

    priorities = ([key(name) for name in names] for names in rules.priorities)
    return match_rules(source, *priorities, mustAgree=[key(name) for name in rules.must_agree])
