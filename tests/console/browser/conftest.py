"""Chromium, and `onewell serve` on a copy of the demo's data with a few awkward wells added."""

import json
import shutil
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.command import Command

SCRIPT = "<script>alert(1)</script>"
IMAGE = "<img src=x onerror=alert(2)>"

# Each of the survey's wells lies midway between two permits of its name, which makes it a case.
_PERMITS = f"""API,Well Name,Operator,Latitude,Longitude
3305390001,{SCRIPT} 1,{IMAGE},47.1000,-103.5
3305390002,{SCRIPT} 1,Second Oil,47.1010,-103.5
3305390003,TWIN BUTTE 7,Third Oil,47.2000,-103.5
3305390004,TWIN BUTTE 7,Fourth Oil,47.2010,-103.5
"""
_SURVEY = f"""id,Well Name,Latitude,Longitude
S1,{SCRIPT} 1,47.1005,-103.5
S2,TWIN BUTTE 7,47.2005,-103.5
"""
CHROMIUM_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
_PATIENCE_MS = 30_000

expect.set_options(timeout=_PATIENCE_MS)


@pytest.fixture(scope="session")
def browser():
    found = shutil.which("chromium") or pytest.fail("these tests need chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=CHROMIUM_FLAGS)


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    onewell = Command(tmp_path_factory.mktemp("demo"))
    onewell("demo", ONEWELL_DATA=".onewell")
    for case in json.loads(onewell("cases", "--json")):  # The tests of the review page bring their own.
        ids = [case["recordId"], *(each["id"] for each in case["candidateRecords"])]
        onewell("decide", "same" if case["type"] == "suspect" else "different", *ids[:2], "--reason", "checked")
    onewell("load", onewell.write("permits.csv", _PERMITS), onewell.write("survey.csv", _SURVEY))
    return onewell.folder / ".onewell"


@pytest.fixture
def page(browser):
    """Fails the test on a script's error, an alert, a breach of the security policy, or a request to another host."""
    faults = []
    with browser.new_context(viewport={"width": 1440, "height": 900}, locale="en-GB") as context:
        context.set_default_timeout(_PATIENCE_MS)
        context.on("weberror", lambda event: faults.append(event.error))
        context.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        context.on(
            "request", lambda sent: urlsplit(sent.url).hostname in ("127.0.0.1", None) or faults.append(sent.url)
        )
        yield context.new_page()
    assert faults == []


@pytest.fixture
def serve(onewell, demo_folder):
    """Starts the server, and gives the one-time link that it prints."""
    with ExitStack() as running:

        def start(empty=False, **environment):
            if not empty:
                shutil.copytree(demo_folder, onewell.folder / ".onewell")
            server = running.enter_context(onewell.start("serve", "--port", "0", **environment))
            running.callback(server.terminate)
            return next(line.split()[-1] for line in server.stderr if "#invitation=" in line)

        yield start


@pytest.fixture
def console(page, serve):
    """The first page, as the admin who followed the link."""
    page.goto(serve())
    expect(page.get_by_text("206 golden wells")).to_be_visible()
    return page
