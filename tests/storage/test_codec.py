import hashlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from onewell.storage import codec


def test_the_vocabulary_is_the_one_that_stored_bodies_were_compressed_with():
    assert hashlib.sha256(codec.VOCABULARY).hexdigest()[:16] == "43345d52e8c5cb45"


@pytest.mark.parametrize(("words", "header"), [(1, b"\x02j"), (200, b"\x02v"), (10_000, b"\x02z")])
def test_bodies_of_each_codec_come_back_whole_in_any_thread(words, header):
    values = [[f"w\u00e9ll {start + number}" for number in range(words)] for start in range(50)]

    with ThreadPoolExecutor(4) as threads:
        encoded = list(threads.map(codec.encode, values))
        decoded = list(threads.map(lambda body: codec.decode(body, None), encoded))

    assert ({body[:2] for body in encoded}, decoded) == ({header}, values)
    assert codec.decode(b"\x01" + encoded[0][1:], None) == values[0]
