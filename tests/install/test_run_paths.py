"""Where the built and the installed binaries look for their libraries."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads ELF files")

BUILD = Path(__file__).resolve().parents[2] / "build"


def run_paths(files):
    """The entries of each ELF file's run path."""
    entries = {}
    for file in filter(Path.is_file, files):
        with file.open("rb") as stream:
            if stream.read(4) != b"\x7fELF":
                continue
        dynamic = subprocess.check_output(["readelf", "--dynamic", file], text=True)
        paths = re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", dynamic)
        entries[file] = [entry for path in paths for entry in path.split(":")]
    return entries


def test_built_files_search_only_absolute_folders():
    found = run_paths([*BUILD.iterdir(), *BUILD.glob("python/wgk/*")])
    assert found[BUILD / "wgk"]
    for file, entries in found.items():
        assert all(entry.startswith("/") for entry in entries), (file, entries)


@pytest.mark.skipif(not (BUILD / "cmake_install.cmake").exists(), reason="needs CMake's build tree")
def test_installed_files_search_only_their_prefix(tmp_path):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tmp_path], check=True)
    found = run_paths(tmp_path.rglob("*"))
    assert found[tmp_path / "bin/wgk"]
    for file, entries in found.items():
        assert all(entry.startswith("$ORIGIN/") for entry in entries), (file, entries)
    subprocess.run([tmp_path / "bin/wgk", "--version"], check=True)


def test_a_library_in_the_current_folder_is_not_loaded(wgk, tmp_path):
    for name in ("libstdc++.so.6", "libm.so.6", "libcrypto.so.3", "libvulkan.so.1"):
        (tmp_path / name).write_text("not a library")
    wgk("devices", cwd=tmp_path)
