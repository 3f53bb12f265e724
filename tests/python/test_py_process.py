"""Threads, signals, exit, and the files that ship with the module."""

import ast
import re
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import wgk

ROOT = Path(__file__).resolve().parents[2]

# A graph that keeps any device busy for about a second.
LONG_WORK = """
import signal, threading, time, wgk
x = wgk.zeros((512, 512))
wgk.mm(x, x).numpy()
y = wgk.zeros((512, 512))
gemm = wgk.get_kernel("ai.onnx.Gemm")
count = int(1 / wgk.time(lambda: gemm(a=x, b=x, y=y))) + 1
long_work = wgk.record(lambda: [gemm(a=x, b=x, y=y) for _ in range(count)])
"""


def assert_clean(done, output=""):
    assert (done.returncode, done.stderr, done.stdout) == (0, "", output)


def test_threads_share_a_device():
    def sums(value):
        return {float(wgk.mm([[value, 1.0]], [[2.0], [1.0]]).numpy()[0, 0]) for _ in range(50)}

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(sums, [1.0, 2.0, 3.0, 4.0])) == [{3}, {5}, {7}, {9}]


def test_a_wait_releases_the_gil_and_yields_to_ctrl_c(python):
    # The timer's thread can run only if the GIL is free.
    script = """
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    long_work.replay()
    start = time.monotonic()
    try:
        threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
        y.numpy()
    except KeyboardInterrupt:
        interrupted = time.monotonic() - start
    print(y.numpy().sum(), interrupted < (time.monotonic() - start) / 2)
    """
    assert_clean(python(LONG_WORK + textwrap.dedent(script)), "0.0 True\n")


def test_a_signal_handler_that_calls_wgk_gets_an_error_and_no_deadlock(python):
    script = """
    signal.signal(signal.SIGINT, lambda *_: wgk.wait())
    long_work.replay()
    threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
    wgk.wait()
    """
    assert "RequestError: a signal handler" in python(LONG_WORK + textwrap.dedent(script)).stderr


@pytest.mark.parametrize(
    "ending",
    [
        "",
        "cycle = [x, graph, wgk.Device()]; cycle.append(cycle)",
        "import ctypes; ctypes.pythonapi.Py_IncRef(ctypes.py_object(x))",
        "threading.Thread(target=lambda: [x.numpy() for _ in range(10**9)], daemon=True).start()",
        "threading.Thread(target=wgk.record, args=[spin], daemon=True).start(); time.sleep(0.05)",
    ],
)
def test_exit_with_live_tensors_is_clean(python, ending):
    script = f"""
    import threading, time, wgk
    def spin():
        while True:
            time.sleep(0)
    x = wgk.zeros((64, 64))
    graph = wgk.record(lambda: wgk.mm(x, x))
    graph.replay()
    {ending}
    """
    assert_clean(python(script))


def test_import_opens_no_device_and_no_optional_package(python):
    script = "import sys, wgk; print(wgk._default._device, 'onnxruntime' in sys.modules)"
    assert_clean(python(script), "None False\n")


def test_the_command_is_the_program(python):
    listed = python(["-m", "wgk", "list"])
    assert [line.split()[0] for line in listed.stdout.splitlines()] == wgk.bundled_ops()
    assert 1 <= python(["-m", "wgk", "list", "no.such.Op"]).returncode <= 63


def test_the_stub_names_all_that_the_module_has():
    def declared(node):
        names = (getattr(item, "name", None) or getattr(item, "target", None) for item in node.body)
        return public(getattr(name, "id", name) for name in names if name)

    def public(names):
        return {name for name in names if not name.startswith("_")}

    stub = ast.parse(Path(wgk.__file__).with_name("_native.pyi").read_text())
    assert declared(stub) == public(dir(wgk._native))
    for node in stub.body:
        if isinstance(node, ast.ClassDef):  # A graph's outputs belong to the instance.
            assert declared(node) - {"outputs"} == public(dir(getattr(wgk._native, node.name)))


def test_the_example_runs(python):
    done = python([ROOT / "examples" / "residual_block.py"])
    assert (done.returncode, done.stderr) == (0, "")
    assert "us a block" in done.stdout


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_docs_code_runs(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    names = {}
    exec("\n".join(blocks), names)
    assert np.isfinite(names["y"]).all()
