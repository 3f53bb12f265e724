"""`wgk fetch` and Hub ids, against servers on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

import pytest

ID = "acme/com.example.Scale"
COMMIT = "a" * 40
SHADER = "main.wgsl.jinja"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        name = unquote(self.path.rsplit("/", 1)[1])
        hub.requests.append((self.path, self.headers["Authorization"]))
        known = self.path.startswith(f"/kernels/{ID}/resolve/") and name in hub.files
        fault = hub.faults[name].pop(0) if hub.faults.get(name) else None
        body = hub.files[name] if known else b""
        status, headers = fault if isinstance(fault, tuple) else (200 if known else 404, {})
        self.send_response(status)
        for key, value in ({"X-Repo-Commit": hub.commit} | headers).items():
            if value:
                self.send_header(key, value)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write({"cut": body[:10], "corrupt": body[::-1]}.get(str(fault), body))

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(packed):
    servers = []

    def start():
        hub = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        hub.files = {file.name: file.read_bytes() for file in packed.iterdir()}
        hub.faults, hub.requests, hub.commit = {}, [], COMMIT
        hub.url = f"http://127.0.0.1:{hub.server_port}"
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        servers.append(hub)
        return hub

    yield start
    for hub in servers:
        hub.shutdown()
        hub.server_close()


@pytest.fixture
def hub(serve, monkeypatch):
    hub = serve()
    monkeypatch.setenv("HF_ENDPOINT", hub.url + "/")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("HF_HUB_OFFLINE")
    return hub


def fetch(wgk, name=ID, **options):
    return Path(wgk("fetch", name, **options).stdout.strip())


def test_files_come_by_commit_into_the_hubs_cache(wgk, hub, tmp_path):
    folder = fetch(wgk)
    repo = tmp_path / "hf/hub/kernels--acme--com.example.Scale"
    assert folder == repo / "snapshots" / COMMIT / "build/webgpu"
    assert (repo / "refs/v1").read_text() == COMMIT
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == hub.files
    assert hub.requests[0] == (f"/kernels/{ID}/resolve/v1/build/webgpu/metadata.json", None)
    assert all(f"/resolve/{COMMIT}/" in path for path, _ in hub.requests[1:])


def test_an_id_names_a_package_and_the_cache_serves_it(wgk, hub, has_f16):
    assert f"{3 if has_f16 else 2} passed" in wgk("test", f"{ID}@2").stdout
    assert "/resolve/v2/" in hub.requests[0][0]
    hub.requests.clear()
    wgk("verify", f"{ID}@{COMMIT}")
    wgk("verify", f"{ID}@v2", env={"HF_HUB_OFFLINE": "yes"})
    assert "HF_HUB_OFFLINE" in wgk("verify", ID, ok=False, env={"HF_HUB_OFFLINE": "1"}).stderr
    assert hub.requests == []


def test_a_branch_is_followed_and_the_cache_stands_in_for_a_hub_that_is_down(wgk, hub):
    first = fetch(wgk)
    hub.commit = "b" * 40
    second = fetch(wgk)
    assert second != first
    hub.faults["metadata.json"] = [(503, {})]
    done = wgk("fetch", ID)
    assert "this is the cached copy" in done.stderr
    assert Path(done.stdout.strip()) == second


def test_a_mirror_need_not_name_commits(wgk, hub):
    hub.commit = None
    fetch(wgk)
    wgk("verify", ID, env={"HF_HUB_OFFLINE": "1"})


def test_passing_faults_are_retried(wgk, hub):
    hub.faults = {"metadata.json": ["cut"], SHADER: ["corrupt", (429, {"Retry-After": "1"})]}
    start = time.monotonic()
    assert (fetch(wgk) / SHADER).read_bytes() == hub.files[SHADER]
    assert time.monotonic() - start > 1.4


@pytest.mark.parametrize(
    ("fault", "message", "attempts"),
    [
        ("cut", "partial file", 4),
        ("corrupt", "digest", 4),
        ((404, {"X-Error-Code": "EntryNotFound"}), "404 (EntryNotFound)", 1),
        ((401, {}), "HF_TOKEN", 1),
        ((429, {"RateLimit": '"resolvers";r=0;t=300'}), "try again in 300 seconds", 1),
    ],
)
def test_a_lasting_fault_is_named_and_leaves_nothing(wgk, hub, tmp_path, fault, message, attempts):
    hub.faults[SHADER] = [fault] * 9
    stderr = wgk("fetch", ID, ok=False).stderr
    assert SHADER in stderr
    assert message in stderr
    assert len(hub.faults[SHADER]) == 9 - attempts
    assert not (tmp_path / "hf").exists()


def test_a_damaged_file_in_the_cache_is_fetched_again(wgk, hub):
    (fetch(wgk) / SHADER).write_text("damaged")
    wgk("verify", ID, ok=False, env={"HF_HUB_OFFLINE": "1"})
    assert (fetch(wgk, f"{ID}@{COMMIT}") / SHADER).read_bytes() == hub.files[SHADER]


def test_the_token_stays_with_the_hub(wgk, hub, serve, tmp_path):
    storage = serve()
    path = f"/kernels/{ID}/resolve/{COMMIT}/build/webgpu/"
    hub.faults[SHADER] = [(302, {"Location": storage.url + path + SHADER})]
    hub.faults["test.json"] = [(307, {"Location": path + "test.json"})]
    (tmp_path / "hf").mkdir()
    (tmp_path / "hf/token").write_text("from-file\r\n")
    fetch(wgk)
    assert {token for _, token in hub.requests} == {"Bearer from-file"}
    assert storage.requests == [(path + SHADER, None)]
    fetch(wgk, env={"HF_TOKEN": "from-variable"})
    assert hub.requests[-1][1] == "Bearer from-variable"


def test_no_name_leaves_the_cache(wgk, hub, tmp_path):
    hub.commit = "../../escape"
    assert "with the commit" in wgk("fetch", ID, ok=False).stderr
    hub.commit = COMMIT
    assert "with the commit" in wgk("fetch", f"{ID}@{'b' * 40}", ok=False).stderr
    metadata = json.loads(hub.files["metadata.json"])
    metadata["digest"]["files"]["../escape"] = metadata["digest"]["files"][SHADER]
    hub.files["metadata.json"] = json.dumps(metadata).encode()
    assert "not a plain file name" in wgk("fetch", ID, ok=False).stderr
    for name in ("../a", "a/..", "a/b@../c", "a/b/c", "a--b/c", "a/b?c", "a/b@"):
        assert "is not a Hub id" in wgk("fetch", name, ok=False).stderr
    assert not (tmp_path / "hf").exists()


def test_a_mistyped_path_is_not_fetched(wgk, hub, tmp_path):
    (tmp_path / "acme").mkdir()
    assert f"write {ID}@v1" in wgk("verify", ID, ok=False, cwd=tmp_path).stderr
    assert hub.requests == []


def test_a_snapshot_may_link_to_its_blobs_and_nowhere_else(wgk, packed, tmp_path):
    repo = tmp_path / "hf/hub/kernels--acme--com.example.Scale"
    snapshot = repo / "snapshots" / COMMIT / "build/webgpu"
    snapshot.mkdir(parents=True)
    (repo / "blobs").mkdir()
    for number, file in enumerate(packed.iterdir()):
        (repo / "blobs" / str(number)).write_bytes(file.read_bytes())
        (snapshot / file.name).symlink_to(f"../../../../blobs/{number}")
    wgk("verify", snapshot.parents[1])
    wgk("verify", f"{ID}@{COMMIT}")
    (snapshot / SHADER).unlink()
    (snapshot / SHADER).symlink_to(packed / SHADER)
    assert "leads outside" in wgk("verify", snapshot, ok=False).stderr
