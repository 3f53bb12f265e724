"""The walk-through works as it is written, and every command is documented."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_the_walk_through(tmp_path, skip_without_f16):
    """Runs each sh block, applies each diff, and saves each block that names a file."""
    skip_without_f16()
    page = (ROOT / "docs/authoring.md").read_text()
    path = os.pathsep.join([str(ROOT / "build"), str(Path(sys.executable).parent), os.defpath])
    output, commands = "", set()
    for kind, file, text in re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page, re.S | re.M):
        if kind == "diff":
            old, new = (
                "".join(line[1:] for line in text.splitlines(True) if line[0] == sign)
                for sign in "-+"
            )
            before = (tmp_path / file).read_text()
            assert old in before
            (tmp_path / file).write_text(before.replace(old, new))
        elif file:
            (tmp_path / file).write_text(text)
        elif kind == "sh":
            done = subprocess.run(
                ["sh", "-e", "-c", text],
                cwd=tmp_path,
                env=os.environ | {"PATH": path},
                capture_output=True,
                text=True,
                check=False,
            )
            output = done.stdout + done.stderr
            assert (done.returncode != 0) == ("# fails" in text), output
            commands.update(re.findall(r"^wgk (\w+)", text, re.M))
        elif kind == "text":
            assert [line for line in text.splitlines() if line not in output] == [], output
    assert commands >= {"new", "test", "verify", "bench", "tune", "report", "pack"}


def test_each_command_has_an_example_and_its_options_are_in_the_manual(wgk):
    manual = (ROOT / "docs/cli.md").read_text()
    commands = re.findall(r"^  (\w+)", wgk("--help").stdout.split("Subcommands:")[1], re.M)
    assert len(commands) >= 12
    for command in commands:
        text = wgk(command, "--help").stdout
        assert f"Example:\n  wgk {command}" in text
        assert f"## {command}\n" in manual
        assert [flag for flag in re.findall(r"--[a-z-]+", text) if flag not in manual] == []
