"""Output that cannot be written, and slips that would give none."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.command import Command

FULL = Path("/dev/full")
needs_full_device = pytest.mark.skipif(not FULL.exists(), reason="there is no /dev/full")


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    onewell = Command(tmp_path_factory.mktemp("loaded"))
    rows = "".join(f"33053{number:05},Curlew {number}\n" for number in range(1, 60))
    onewell("load", onewell.write("state.csv", f"API,Well Name\n{rows}"))
    return onewell


def failure(onewell, command, **how):
    """Run a command that must fail, and return its message, which must be one line."""
    arguments = [Path(sys.executable).with_name("onewell"), *command.split()]
    run = subprocess.run(arguments, cwd=onewell.folder, stderr=subprocess.PIPE, text=True, check=False, **how)
    [message] = run.stderr.strip().splitlines()
    assert run.returncode == 2
    return message


@needs_full_device
@pytest.mark.parametrize(
    "command", ["export", "export --format xlsx", "export --format jsonl", "cases", "cases --json", "--help"]
)
def test_a_full_disk_is_an_error_in_one_line(loaded, command):
    with FULL.open("wb") as full:
        message = failure(loaded, command, stdout=full)

    assert message == "onewell: standard output: cannot be written: No space left on device"


@pytest.mark.parametrize("command", ["export", "explain 3305300001", "key create --role viewer"])
def test_a_closed_pipe_ends_the_command_quietly_but_not_as_a_success(loaded, command):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        arguments = [Path(sys.executable).with_name("onewell"), *command.split()]
        run = subprocess.run(arguments, cwd=loaded.folder, stdout=pipe, stderr=subprocess.PIPE, check=False)

    assert (run.returncode, run.stderr) == (141, b"")


def test_closed_standard_output_is_an_error(loaded):
    assert "standard output: cannot be written" in failure(loaded, "export", preexec_fn=lambda: os.close(1))


@pytest.mark.parametrize(("command", "named"), [("export --format xlsx", "a temporary file"), ("backup b.gz", "b.gz")])
def test_a_file_that_does_not_fit_is_named(loaded, command, named):
    with loaded.serving():  # It keeps the database's own files at their size.
        message = failure(
            loaded,
            command,
            stdout=subprocess.DEVNULL,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)),
        )

    assert (named in message, message.endswith("cannot be written: File too large")) == (True, True)


@needs_full_device
def test_rejected_rows_that_do_not_fit_are_an_error(onewell):
    rows = onewell.write("a.csv", "API,Well Name\n3305300001,Curlew 1\n,,,x\n")

    assert "No space left on device" in onewell("load", rows, "--rejects", FULL, status=2)


@pytest.mark.parametrize("command", ["export", "explain 3305300001", "cases", "decisions", "deliveries", "status x"])
def test_a_mistyped_partition_is_an_error_that_names_the_near_miss(loaded, command):
    message = loaded(*command.split(), "--partition", "mian", status=2)

    assert message == "onewell: there is no data in the partition 'mian'; did you mean 'main'?\n"


def test_export_refuses_an_empty_default_partition_if_the_data_is_in_another(onewell):
    onewell("load", onewell.write("a.csv", "API,Well Name\n3305300001,Curlew 1\n"), "--partition", "acme")

    assert "no data in the partition 'main'; use one of acme" in onewell("export", status=2)


def test_a_server_names_the_near_miss_among_the_keys_own_partitions(loaded):
    loaded("load", "state.csv", "--partition", "secret", "--dry-run")
    key = loaded("key", "create", "--role", "viewer", "--partition", "main", "--partition", "secrets").strip()

    with loaded.serving() as url:
        foreign, empty, entity = (
            loaded("export", *arguments.split(), status=2, ONEWELL_URL=url, ONEWELL_KEY=key)
            for arguments in ("--partition mian", "--partition secrets", "--partition main --entity Wel")
        )

    assert foreign.endswith("not for the partition 'mian'; did you mean 'main'?\n")
    assert empty.endswith("no data in the partition 'secrets'; use one of main\n")
    assert entity.endswith("did you mean 'Well'?\n")


@pytest.mark.parametrize("command", ["export", "cases", "decisions", "links 3305300001", "remaster"])
def test_a_mistyped_entity_is_an_error_that_names_the_near_miss(loaded, command):
    assert loaded(*command.split(), "--entity", "Welbore", status=2).endswith("did you mean 'Wellbore'?\n")
