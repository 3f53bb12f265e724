"""`wgk fetch` and Hub ids, against servers on loopback and once against the Hub itself."""

import json
import re
import threading
import time
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

import pytest

ID = "acme/com.example.Scale"
COMMIT = "a" * 40
SHADER = "main.wgsl.jinja"
MODEL = "acme/tiny"
WEIGHTS = "onnx/my model.onnx"
MODEL_FILE = f"{MODEL}/{WEIGHTS}"


class Handler(BaseHTTPRequestHandler):
    def start_reply(self):
        """Sends the headers, and returns the body."""
        hub = self.server
        token = self.headers["Authorization"]
        hub.requests.append((self.path, token))
        found = re.fullmatch(
            f"/kernels/{ID}/resolve/[^/]+/build/webgpu/(.*)|/{MODEL}/resolve/[^/]+/(.*)", self.path
        )
        name = unquote(found[1] or found[2]) if found else None
        files = hub.model_files if found and found[2] else hub.files
        body = files.get(name, b"")
        fault = hub.faults[name].pop(0) if hub.faults.get(name) else None
        status, headers = fault if isinstance(fault, tuple) else (200 if name in files else 404, {})
        if token == "Bearer expired" or (hub.private and not token):
            status = 401
        self.send_response(status)
        usual = {"X-Repo-Commit": hub.commit, "ETag": f'"{sha256(body).hexdigest()}"'}
        body = {"longer": body + b"!", "shorter": body[1:]}.get(str(fault), body)
        for key, value in (usual | headers).items():
            if value:
                self.send_header(key, value)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        return {"cut": body[:10], "corrupt": body[::-1]}.get(str(fault), body)

    def do_HEAD(self):
        self.start_reply()

    def do_GET(self):
        self.wfile.write(self.start_reply())

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(packed):
    servers = []

    def start():
        hub = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        hub.files = {file.name: file.read_bytes() for file in packed.iterdir()}
        hub.model_files = {WEIGHTS: bytes(range(256)) * 1000}
        hub.faults, hub.requests, hub.commit, hub.private = {}, [], COMMIT, False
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
    for name in ("../a", "a/..", "a/b@../c", "a--b/c", "a/b?c", "a/b@", "a/b@c/../../d", "a/b@/c"):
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


@pytest.mark.parametrize("name", [ID, MODEL_FILE])
def test_an_expired_token_blocks_nothing_that_is_public_or_cached(wgk, hub, name):
    expired = {"HF_TOKEN": "expired"}
    hub.private = True
    assert "refused the token" in wgk("fetch", name, ok=False, env=expired).stderr
    hub.private = False
    hub.requests.clear()
    path = fetch(wgk, name, env=expired)
    tokens = [token for _, token in hub.requests]
    assert (tokens[0], set(tokens[1:])) == ("Bearer expired", {None})
    hub.private = True
    done = wgk("fetch", name, env=expired)
    assert "this is the cached copy" in done.stderr
    assert Path(done.stdout.strip()) == path


@pytest.mark.parametrize("name", [ID, MODEL_FILE])
def test_a_revision_may_have_slashes(wgk, hub, tmp_path, name):
    path = fetch(wgk, f"{name}@refs/pr/1")
    assert "/resolve/refs%2Fpr%2F1/" in hub.requests[0][0]
    assert [ref.read_text() for ref in tmp_path.glob("hf/hub/*/refs/refs/pr/1")] == [COMMIT]
    assert fetch(wgk, f"{name}@refs/pr/1", env={"HF_HUB_OFFLINE": "1"}) == path


def test_a_models_file_comes_by_commit_and_the_cache_serves_it(wgk, hub, tmp_path):
    content = hub.model_files[WEIGHTS]
    assert (
        "HF_HUB_OFFLINE" in wgk("fetch", MODEL_FILE, ok=False, env={"HF_HUB_OFFLINE": "1"}).stderr
    )
    file = fetch(wgk, MODEL_FILE)
    repo = tmp_path / "hf/hub/models--acme--tiny"
    assert file == repo / "snapshots" / COMMIT / WEIGHTS
    assert file.read_bytes() == content
    assert file.readlink() == Path("../../../blobs", sha256(content).hexdigest())
    assert (repo / "refs/main").read_text() == COMMIT
    assert [path for path, _ in hub.requests] == [
        f"/{MODEL}/resolve/{revision}/onnx/my%20model.onnx" for revision in ("main", COMMIT)
    ]
    hub.requests.clear()
    assert fetch(wgk, f"{MODEL_FILE}@{COMMIT}") == file
    assert fetch(wgk, MODEL_FILE, env={"HF_HUB_OFFLINE": "1"}) == file
    assert hub.requests == []
    hub.faults[WEIGHTS] = [(503, {})]
    assert fetch(wgk, MODEL_FILE) == file


def test_a_blob_is_downloaded_again_only_if_it_is_damaged(wgk, hub):
    first = fetch(wgk, MODEL_FILE)
    hub.commit = "b" * 40
    hub.requests.clear()
    second = fetch(wgk, MODEL_FILE)
    assert (second != first, second.samefile(first), len(hub.requests)) == (True, True, 1)
    second.write_text("damaged")
    assert fetch(wgk, MODEL_FILE).read_bytes() == hub.model_files[WEIGHTS]


def test_a_large_file_is_described_by_the_redirect_to_its_storage(wgk, hub, serve):
    storage, content = serve(), hub.model_files[WEIGHTS]
    redirect = {
        "Location": f"{storage.url}/{MODEL}/resolve/any/onnx/my%20model.onnx",
        "ETag": None,
        "X-Linked-ETag": f'"{sha256(content).hexdigest()}"',
        "X-Linked-Size": len(content),
    }
    hub.faults[WEIGHTS] = [(302, redirect)] * 3
    storage.faults[WEIGHTS] = [(200, {"ETag": "f" * 64}), "corrupt"]
    assert fetch(wgk, MODEL_FILE, env={"HF_TOKEN": "secret"}).read_bytes() == content
    assert [token for _, token in storage.requests] == [None] * 3


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([None, "cut", "shorter", "cut", "corrupt"], "SHA-256"),
        ([None, "longer"], "larger than"),
        ([None, (404, {"X-Error-Code": "EntryNotFound"})], "404 (EntryNotFound)"),
        ([(200, {"X-Repo-Commit": "../../escape"})], "with the commit"),
        ([(200, {"X-Repo-Commit": None})], "named no commit"),
    ],
)
def test_a_models_file_that_is_not_as_listed_leaves_nothing(wgk, hub, tmp_path, faults, message):
    hub.faults[WEIGHTS] = list(faults)
    assert message in wgk("fetch", MODEL_FILE, ok=False).stderr
    assert [path for path in tmp_path.glob("hf/**/*") if not path.is_dir()] == []


def test_no_path_or_etag_leaves_a_models_snapshot(wgk, hub):
    for path in ("../x", "a/../../x", "/x", "a//x", "a/", ".. /x", "..\\x", "C:x", "x@..", "x\n"):
        assert "is not a Hub id" in wgk("fetch", f"{MODEL}/{path}", ok=False).stderr
    assert hub.requests == []
    hub.faults[WEIGHTS] = [(200, {"ETag": "../../escape"})]
    file = fetch(wgk, MODEL_FILE)
    assert (file.is_symlink(), file.read_bytes()) == (False, hub.model_files[WEIGHTS])


def test_a_file_comes_from_the_real_hub_over_tls(wgk, real_hub, monkeypatch):
    name, expected = real_hub
    monkeypatch.delenv("HF_HUB_OFFLINE")
    monkeypatch.delenv("HF_ENDPOINT", raising=False)
    assert fetch(wgk, name).read_bytes() == expected
