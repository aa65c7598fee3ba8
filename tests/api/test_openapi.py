"""Run as a module, this writes the committed document again."""

import json
import subprocess
import sys
from pathlib import Path

from onewell.api.openapi import document

COMMITTED = Path(__file__).parents[2] / "docs" / "openapi.json"


def test_the_committed_document_is_the_served_one(platform):
    assert platform.http("GET", "/openapi.json").body == json.loads(COMMITTED.read_text()), "run `make format`"


def test_generated_requests_meet_no_server_error_and_no_undocumented_answer(onewell):
    key = onewell("key", "create", "--role", "admin").strip()
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    options = ["--checks", checks, "--phases", "fuzzing", "--max-examples", "10", "--seed", "1", "--no-color"]
    headers = ["--header", f"Authorization: Bearer {key}", "--header", "data-partition-id: main"]

    with onewell.serving() as url:
        command = [Path(sys.executable).with_name("schemathesis"), "run", COMMITTED, "--url", url, *options, *headers]
        run = subprocess.run(
            [*command, "--suppress-health-check", "all"], cwd=onewell.folder, capture_output=True, text=True
        )

    assert run.returncode == 0, run.stdout[-5000:]


if __name__ == "__main__":
    COMMITTED.write_text(json.dumps(document(), indent=1) + "\n")
