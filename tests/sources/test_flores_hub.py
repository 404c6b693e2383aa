"""Fetching the references, from a stand-in Hub on loopback."""

import os
import subprocess
import sys
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from flores_files import QUESTIONS, TOPICS, write_all

from benchbuild.sources.flores.hub import BELEBELE, SIB_200

NEWEST = "a" * 40


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.append(self.path)
        repository, _, rest = self.path.removeprefix("/datasets/").partition("/resolve/")
        revision, _, file = rest.partition("/data/")
        folder = {SIB_200.repository: "sib", BELEBELE.repository: "belebele"}.get(repository)
        if not folder or revision not in ("main", NEWEST, SIB_200.revision, BELEBELE.revision):
            self.send_response(404)
            self.send_header("X-Error-Code", "RevisionNotFound")
            self.end_headers()
            return b""
        content = (self.server.folder / folder / file).read_bytes()
        self.send_response(200)
        self.send_header("X-Repo-Commit", NEWEST if revision == "main" else revision)
        self.send_header("ETag", f'"{sha1(content).hexdigest()}"')
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.asked = write_all(tmp_path / "published"), []
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def build(hub, cli, tmp_path):
    """Builds in a process of its own, since huggingface_hub reads its settings on import."""
    hub_settings = {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HUB_CACHE": str(tmp_path / "cache"),
        "HF_HOME": str(tmp_path / "home"),
        "HF_HUB_OFFLINE": "0",
        "NO_PROXY": "127.0.0.1",
    }

    def run(task, *options):
        command = [sys.executable, "-m", "benchbuild", "build", task, hub.folder / "flores"]
        env = os.environ | hub_settings
        return subprocess.run([*command, *options], env=env, capture_output=True, encoding="utf-8")

    return run


@pytest.mark.parametrize(
    ("task", "published", "count"),
    [("sib", SIB_200, len(TOPICS)), ("belebele", BELEBELE, len(QUESTIONS))],
)
def test_the_recorded_revision_is_fetched_once(task, published, count, hub, cli, build):
    cli("new-task", task, "--lang", "bel")
    assert build(task).returncode == 0
    items = cli.items(task)
    assert len(items) == count
    assert items[0]["source"]["ids"]["revision"] == published.revision
    hub.asked.clear()
    assert build(task).returncode == 0
    assert hub.asked == []


def test_a_branch_is_recorded_as_its_commit(cli, build):
    cli("new-task", "sib", "--lang", "bel")
    build("sib", "--set", "revision=main")
    assert cli.items("sib")[0]["source"]["ids"]["revision"] == NEWEST


def test_a_failed_fetch_says_what_to_do(cli, build):
    cli("new-task", "sib", "--lang", "bel")
    result = build("sib", "--set", "revision=gone")
    assert result.returncode == 1
    assert "--reference" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_build_from_files_asks_for_nothing(hub, cli, build):
    cli("new-task", "sib", "--lang", "bel")
    assert build("sib", "--reference", hub.folder / "sib").returncode == 0
    assert hub.asked == []
