import os
import subprocess
from pathlib import Path
from urllib.request import urlopen

import pytest

from wgk import adapters, default_device

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def wgk():
    """Runs build/wgk. The exit status must be 0 or, with ok=False, that of a refusal.

    `before` is called in the child process, to set its limits.
    """

    def run(*arguments, ok=True, env=None, cwd=None, before=None):
        done = subprocess.run(
            [ROOT / "build" / "wgk", *map(str, arguments)],
            capture_output=True,
            text=True,
            env=os.environ | (env or {}),
            cwd=cwd,
            preexec_fn=before,
            timeout=600,
            check=False,
        )
        expected = done.returncode == 0 if ok else 1 <= done.returncode <= 63
        assert expected, f"exit status {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    return run


@pytest.fixture(scope="session")
def has_f16():
    """SwiftShader has not."""
    return "shader-f16" in default_device().info.features


@pytest.fixture(scope="session")
def skip_without_f16(has_f16):
    """Call it in a test; with a condition, it skips only if that holds."""

    def skip(needed=True):
        if needed and not has_f16:
            pytest.skip("the adapter has no f16")

    return skip


@pytest.fixture(scope="session")
def shared():
    """Published samples, which may stand beside the checkout but are not part of it."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture(scope="session")
def software_adapter():
    """For the tests of what only such an adapter does."""
    if all(adapter.kind != "software" for adapter in adapters()):
        pytest.skip("there is no software adapter to announce")


@pytest.fixture(scope="session")
def real_hub():
    """A small file on the Hub, as its id and its content. Skips if that is out of reach."""
    repo = "Xenova/all-MiniLM-L6-v2"
    url = f"https://huggingface.co/{repo}/resolve/main/config.json"
    try:
        with urlopen(url, timeout=10) as reply:
            return f"{repo}/config.json", reply.read()
    except OSError as error:
        pytest.skip(f"the Hub is out of reach: {error}")
