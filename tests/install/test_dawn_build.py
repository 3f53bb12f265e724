"""How Dawn is fetched and built, on a small stand-in in a local git repository."""

import ctypes
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads os-release, loads a .so")

ROOT = Path(__file__).resolve().parents[2]
STAND_IN = """cmake_minimum_required(VERSION 3.25)
project(Dawn CXX)
file(GLOB sources *.cc)
add_library(webgpu_dawn SHARED ${sources})
add_custom_target(webgpu_headers_gen)
add_custom_target(webgpu_upstream_cpp_headers_gen)
install(TARGETS webgpu_dawn EXPORT Dawn)
install(EXPORT Dawn NAMESPACE dawn:: FILE DawnConfig.cmake DESTINATION lib/cmake/Dawn)
"""
USER = f"""cmake_minimum_required(VERSION 3.25)
project(user CXX)
set(CMAKE_SYSROOT "${{CMAKE_SOURCE_DIR}}")  # Where CMake reads etc/os-release.
include("{ROOT}/cmake/Dawn.cmake")
"""


def source(name, value, before=""):
    """Defines the function `name`, through a type and a macro that every such file has."""
    return f"""{before}
namespace dawn {{
#define VALUE {value}
namespace {{
struct State {{ int value = VALUE; }};
}}  // namespace
extern "C" int {name}() {{ return State().value; }}
}}  // namespace dawn
"""


@pytest.fixture
def build(tmp_path):
    """Configures a project on Ubuntu with a Dawn of these files. A failure gives no library."""

    def git(*arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@localhost"]
        command = ["git", "-C", tmp_path / "dawn", *identity, *arguments]
        return subprocess.check_output(command, text=True).strip()

    def run(files):
        files = {f"dawn/{name}": text for name, text in files.items()} | {
            "dawn/CMakeLists.txt": STAND_IN,
            "dawn/LICENSE": "",
            "user/CMakeLists.txt": USER,
            "user/etc/os-release": "ID=ubuntu\nID_LIKE=debian\n",
        }
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        git("init")
        git("add", ".")
        git("commit", "--message", "Pinned")
        pinned = git("rev-parse", "HEAD")
        git("rm", "CMakeLists.txt")
        git("commit", "--message", "Later, and broken")

        command = ["cmake", "-S", "user", "-B", "build", "-G", "Ninja"]
        command += [f"-DWGK_USER_CACHE={tmp_path}/cache", f"-DWGK_DAWN_REVISION={pinned}"]
        command += [f"-DWGK_DAWN_REPOSITORY={(tmp_path / 'dawn').as_uri()}"]
        command += ["-DCMAKE_IGNORE_PREFIX_PATH=/usr;/usr/local"]  # Not an installed Dawn.
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        prefix = tmp_path / "cache/dawn" / pinned
        assert prefix.exists() == (done.returncode == 0), done.stdout + done.stderr
        library = ctypes.CDLL(prefix / "lib/libwebgpu_dawn.so") if prefix.exists() else None
        return library, done.stdout

    return run


def test_the_pinned_revision_is_built_with_its_private_names_kept_apart(build):
    library, output = build({"a.cc": source("a", 1), "b.cc": source("b", 2)})
    assert (library.a(), library.b()) == (1, 2)
    assert "cannot be merged" not in output


def test_a_file_s_macros_end_with_it_and_others_stay(build):
    fallback = "#ifndef __LINE__\n#define __LINE__ 0\n#endif\n#define LEAK"
    check = "#if defined(LEAK) || !defined(__LINE__)\n#error\n#endif"
    library, output = build({"a.cc": source("a", 1, fallback), "b.cc": source("b", 2, check)})
    assert (library.a(), library.b()) == (1, 2)
    assert "cannot be merged" not in output


def test_only_the_files_that_clash_are_compiled_apart(build):
    hidden = "namespace { int clash; }"
    files = {"a.cc": source("a", 1, hidden), "b.cc": source("b", 2, hidden)}
    library, output = build(files | {"c.cc": source("c", 3), "d.cc": source("d", 4)})
    assert (library.a(), library.b(), library.c(), library.d()) == (1, 2, 3, 4)
    assert "cannot be merged: a.cc, b.cc\n" in output


def test_a_failure_that_names_no_file_ends_in_an_ordinary_build(build):
    refusal = '#line 1 "elsewhere"\nstatic_assert(__INCLUDE_LEVEL__ == 0);'
    library, output = build({"a.cc": source("a", 1, refusal), "b.cc": source("b", 2)})
    assert (library.a(), library.b()) == (1, 2)
    assert "cannot be merged: a.cc, b.cc\n" in output


def test_a_real_error_is_shown_and_nothing_is_installed(build):
    library, output = build({"a.cc": source("a", "mistake"), "b.cc": source("b", 2)})
    assert library is None
    assert "mistake" in output
