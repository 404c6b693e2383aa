"""A Hugging Face Hub on loopback, with the calls that publishing and loading make."""

import base64
import json
import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha1, sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from huggingface_hub import constants

DATE = "2027-01-01T00:00:00.000Z"


@dataclass
class Repo:
    """As in git, a commit stays while any branch, tag or pull request leads to it."""

    private: bool
    files: dict = field(default_factory=dict)  # of main
    commits: int = 0  # that were made, squashes too
    gated: object = False
    tags: dict = field(default_factory=dict)
    refs: dict = field(default_factory=dict)  # other than main and the tags, by their full names
    trees: dict = field(default_factory=dict)  # the files of each commit but main's newest
    parents: dict = field(default_factory=dict)
    large_files: dict = field(default_factory=dict)  # by hash; a squash does not free them at once

    @property
    def sha(self):
        return sha1(str(self.commits).encode()).hexdigest()

    def commit(self, files, *, squash=False):
        parent, self.trees[self.sha] = self.sha, dict(self.files)
        self.files, self.commits = files, self.commits + 1
        self.parents[self.sha] = None if squash else parent

    def resolve(self, revision):
        named = {"": self.sha, "main": self.sha, **self.tags, **self.refs}
        return named.get(revision, revision)

    def tree(self, revision):
        commit = self.resolve(revision)
        return self.files if commit == self.sha else self.trees.get(commit, {})

    def log(self, revision):
        commit = self.resolve(revision)
        while commit:
            yield commit
            commit = self.parents.get(commit)

    def readable(self):
        """The content of every file that someone with access can still get."""
        heads = ["main", *self.tags, *self.refs]
        trees = (self.tree(commit) for head in heads for commit in self.log(head))
        return {
            *(content for tree in trees for content in tree.values()),
            *self.large_files.values(),
        }


@dataclass
class Hub:
    url: str = ""
    repos: dict = field(default_factory=dict)
    blobs: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)
    drop: str = ""  # hang up on any path that holds this
    bare: bool = False  # with only the calls that an upload cannot do without

    def connect(self, monkeypatch):
        """Point the client in this process here."""
        download = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, self.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", download)
        monkeypatch.setattr(constants, "ENDPOINT", self.url)
        monkeypatch.setenv("HF_TOKEN", "good")

    def run(self, folder, *arguments, token="good"):
        """Run a command in a process of its own, as the client reads its endpoint on import."""
        env = os.environ | {"HF_ENDPOINT": self.url, "HF_HOME": str(folder / "hf-home")}
        env |= {"HF_TOKEN": token}
        command = [sys.executable, "-m", "benchbuild", *arguments]
        return subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8")


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, body, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def handle_any(self):
        hub, path = self.server.hub, unquote(urlsplit(self.path).path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub.requests.append((self.command, path))
        if hub.drop and hub.drop in path:
            return None
        if path.startswith("/blobs/"):
            hub.blobs[path.removeprefix("/blobs/")] = body
            return self.answer(200, {})
        if self.headers.get("Authorization") != "Bearer good":
            return self.answer(403, {"error": "You cannot write here"})
        if path == "/api/validate-yaml":
            return self.answer(200, {})
        if path == "/api/whoami-v2":
            return self.answer(200, {"name": "us"})
        if path == "/api/repos/create":
            asked = json.loads(body)
            name = f"{asked['organization']}/{asked['name']}"
            status = 409 if name in hub.repos else 200
            hub.repos.setdefault(name, Repo(asked["visibility"] == "private"))
            return self.answer(status, {"url": f"{hub.url}/datasets/{name}"})
        match = re.fullmatch(r"(?:/api)?/datasets/([^/]+/[^/.]+)(?:\.git)?/?([^/]*)/?(.*)", path)
        if not match or match[1] not in hub.repos:
            return self.answer(404, {"error": "Not found"}, X_Error_Code="RepoNotFound")
        return self.in_repo(match[1], hub.repos[match[1]], match[2], match[3], body)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = handle_any

    def in_repo(self, name, repo, call, rest, body):
        hub, (revision, _, path) = self.server.hub, rest.partition("/")
        if hub.bare and call not in ("preupload", "commit", "info"):
            call = "unknown"
        match call:
            case "" | "revision":
                files = [{"rfilename": each} for each in repo.tree(rest)]
                info = {"id": name, "private": repo.private, "siblings": files}
                info["sha"] = repo.resolve(rest)
                return self.answer(200, info | {"gated": repo.gated})
            case "settings":
                asked = json.loads(body)
                repo.gated = asked.get("gated", repo.gated)
                if "visibility" in asked:
                    repo.private = asked["visibility"] == "private"
                return self.answer(200, {})
            case "refs":
                return self.answer(200, refs_of(repo))
            case "commits":
                said = {"authors": [], "date": DATE, "title": "", "message": ""}
                return self.answer(200, [{"id": commit} | said for commit in repo.log(rest)])
            case "super-squash":
                repo.commit(repo.files, squash=True)
                return self.answer(200, {})
            case "lfs-files":
                for oid in json.loads(body)["deletions"]["sha"] if rest == "batch" else ():
                    del repo.large_files[oid]
                said = {"filename": "", "oid": "", "pushedAt": DATE, "size": 0}
                return self.answer(200, [{"fileOid": oid} | said for oid in repo.large_files])
            case "tag" | "branch" if self.command == "DELETE":
                del (repo.tags if call == "tag" else repo.refs)[rest]
                return self.answer(200, {})
            case "tag":
                status = 409 if (tag := json.loads(body)["tag"]) in repo.tags else 200
                repo.tags.setdefault(tag, rest)
                return self.answer(status, {})
            case "preupload":
                files = json.loads(body)["files"]
                for each in files:
                    mode = "lfs" if each["path"].endswith(".parquet") else "regular"
                    each |= {"uploadMode": mode, "shouldIgnore": False}
                    if content := repo.files.get(each["path"]):  # the client skips what is the same
                        blob = sha1(b"blob %d\0%b" % (len(content), content))
                        each["oid"] = (sha256(content) if mode == "lfs" else blob).hexdigest()
                return self.answer(200, {"files": files})
            case "info":
                objects = json.loads(body)["objects"]
                for each in objects:
                    each["actions"] = {"upload": {"href": f"{hub.url}/blobs/{each['oid']}"}}
                return self.answer(200, {"objects": objects})
            case "commit":
                return self.commit(name, repo, [json.loads(line) for line in body.splitlines()])
            case "tree":
                return self.answer(200, listing(repo.tree(revision), path))
            case "paths-info":
                asked = unquote(body.decode())
                found = [each for each in listing(repo.tree(revision), "") if each["path"] in asked]
                return self.answer(200, found)
            case "resolve" if path in repo.tree(revision):
                content = repo.tree(revision)[path]
                etag = f'"{sha1(content).hexdigest()}"'
                return self.answer(200, content, ETag=etag, X_Repo_Commit=repo.resolve(revision))
        missing = {"X_Error_Code": "EntryNotFound", "X_Repo_Commit": repo.sha}
        return self.answer(404, {"error": "Not found"}, **missing)

    def commit(self, name, repo, lines):
        deleted = {line["value"]["path"] for line in lines if line["key"] == "deletedFile"}
        if deleted - repo.files.keys():
            error = {"error": "A file with this name doesn't exist"}
            return self.answer(404, error, X_Error_Code="EntryNotFound")
        files = dict(repo.files)
        for line in lines:
            value = line["value"]
            match line["key"]:
                case "file":
                    files[value["path"]] = base64.b64decode(value["content"])
                case "lfsFile":
                    content = self.server.hub.blobs[value["oid"]]
                    files[value["path"]] = repo.large_files[value["oid"]] = content
                case "deletedFile":
                    del files[value["path"]]
        repo.commit(files)
        url = f"{self.server.hub.url}/datasets/{name}/commit/{repo.sha}"
        return self.answer(200, {"commitUrl": url, "commitOid": repo.sha})


def refs_of(repo):
    refs = {"refs/heads/main": repo.sha, **repo.refs}
    refs |= {f"refs/tags/{tag}": commit for tag, commit in repo.tags.items()}
    kinds = {"branches": "heads", "tags": "tags", "converts": "convert", "pullRequests": "pr"}
    return {
        key: [
            {"name": ref.removeprefix(f"refs/{kind}/"), "ref": ref, "targetCommit": commit}
            for ref, commit in refs.items()
            if ref.startswith(f"refs/{kind}/")
        ]
        for key, kind in kinds.items()
    }


def listing(files, under):
    return [
        {"type": "file", "path": path, "size": len(content), "oid": sha1(content).hexdigest()}
        for path, content in files.items()
        if path.startswith(under)
    ]


@contextmanager
def stand_in_hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.hub = Hub(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}).start()
        try:
            yield server.hub
        finally:
            server.shutdown()
