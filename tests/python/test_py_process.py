"""Threads, signals, exit, and the files that ship with the module."""

import ast
import os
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


FORKING = """
import os, signal, sys, threading, warnings, wgk
warnings.simplefilter("ignore", DeprecationWarning)  # Python's own, about forks and threads.
def in_child(run):
    if (child := os.fork()) == 0:
        signal.alarm(30)
        run()
        sys.exit(7)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
def refused(call):
    try:
        call()
    except wgk.DeviceError as error:
        return "forked" in str(error)
"""

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")


@needs_fork
def test_a_forked_child_gets_errors_and_exits_while_its_parent_goes_on(python):
    script = """
    import random
    x = wgk.upload([[2.0]], "float32")
    y = wgk.zeros((1, 1))
    gemm = wgk.get_kernel("ai.onnx.Gemm")
    graph = wgk.record(lambda: gemm(a=x, b=x, y=y))
    graph.replay()
    spare = [wgk.mm(x, x), wgk.Device(), wgk.record(lambda: wgk.mm(x, x))]
    calls = [x.numpy, graph.replay, wgk.wait, wgk.Device, lambda: wgk.mm(x, x),
             lambda: wgk.zeros(4), lambda: wgk.upload([1.0]), lambda: wgk.time(list)]
    def use():
        assert [refused(call) for call in calls] == [True] * len(calls)
    stop = threading.Event()
    def keep_locks_busy():
        while not stop.is_set():
            wgk.relu(wgk.zeros(random.randrange(1, 9999))).numpy()
    thread = threading.Thread(target=keep_locks_busy)
    thread.start()
    try:
        for run in [list, spare.clear, use] * 4:
            in_child(run)
    finally:
        stop.set()
    thread.join()
    print(y.numpy().item())
    """
    assert_clean(python(FORKING + textwrap.dedent(script)), "4.0\n")


@needs_fork
def test_a_child_may_open_a_device_only_if_its_parent_never_has(python):
    script = """
    assert wgk.adapters()
    in_child(lambda: print(wgk.mm([[2.0]], [[3.0]]).numpy().item()))
    wgk.Device()
    in_child(lambda: print(refused(wgk.Device)))
    """
    assert_clean(python(FORKING + textwrap.dedent(script)), "6.0\nTrue\n")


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
