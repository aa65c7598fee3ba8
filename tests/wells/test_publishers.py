"""Layouts in the style of many publishers are recognised with no options."""

import re
from pathlib import Path

import pytest

from onewell.wells.recognition.table import Choices, recognise

_, *SECTIONS = re.split(r"^\[(.+)\]$", Path(__file__).with_name("publishers.txt").read_text(), flags=re.MULTILINE)
LAYOUTS = dict(zip(SECTIONS[::2], SECTIONS[1::2], strict=True))


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_each_header_is_read_as_its_column_and_no_other_is_read(text):
    items = [re.fullmatch(r"(.+?) = (.+?)(?: > (.+))?", item).groups("") for item in re.split(r"; |\n", text.strip())]
    headers, values, _ = zip(*items, strict=True)

    layout, _ = recognise(headers, [values], Choices({}))

    assert layout.recognised == {column: header for header, _, columns in items for column in columns.split()}
