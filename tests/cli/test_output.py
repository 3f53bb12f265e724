"""Output that cannot be written."""

import os
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")

ROTARY = "ai.onnx.RotaryEmbedding"
COMMANDS = {
    "help": ["--help"],
    "version": ["--version"],
    "a command's help": ["test", "--help"],
    "a few lines": ["verify", ROTARY],
    "more than a buffer": ["explain", ROTARY, "--wgsl"],
    "with a device open": ["devices"],
}


def fill_stdout():
    os.dup2(os.open("/dev/full", os.O_WRONLY), 1)


def close_stdout():
    os.close(1)


@pytest.mark.parametrize("spoil", [fill_stdout, close_stdout])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_failed_write_is_a_file_error(wgk, command, spoil):
    done = wgk(*COMMANDS[command], before=spoil, ok=False)
    assert (done.returncode, done.stderr) == (5, "wgk: cannot write to standard output\n")


@pytest.mark.parametrize("spoil", [fill_stdout, close_stdout])
def test_a_write_that_failed_before_the_end_is_not_forgotten(wgk, doubler, ones_case, spoil):
    assert wgk("test", doubler(ones_case("right")), before=spoil, ok=False).returncode == 5
