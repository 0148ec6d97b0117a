"""As much of the Hugging Face Hub as its own clients need to upload and download, on loopback."""

import base64
import hashlib
import json
import os
import re
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import yaml

from support import Outcome

TOKEN = "hf_write"
_REPO = r"(?P<name>[\w.-]+/[\w.-]+)"
_API, _WEB = rf"/api/(?P<kind>model|dataset|space)s/{_REPO}", rf"/(?:(?P<kind>dataset|space)s/)?{_REPO}"


@dataclass
class Repository:
    private: bool
    sdk: str | None
    files: dict = field(default_factory=dict)

    @property
    def sha(self):
        return hashlib.sha1(repr(sorted(self.files.items())).encode()).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, body, status=200, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (headers | {"Content_Length": len(body)}).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def route(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if hub.drop and hub.drop in path:
            return None  # the connection closes with no answer
        if self.command == "POST" and self.headers.get("Authorization") != f"Bearer {TOKEN}":
            return self.reply({"error": "Invalid credentials"}, 401)
        routes = {
            "/api/repos/create": self.create,
            "/api/validate-yaml": self.validate,
            r"/blobs/(?P<oid>\w+)": self.put,
            rf"{_API}/preupload/main": self.preupload,
            rf"{_API}/commit/main": self.commit,
            rf"{_API}/super-squash/main": lambda: self.reply({}),
            rf"{_API}/tree/\w+(?:/(?P<folder>.+))?": self.tree,
            rf"{_API}(?:/revision/\w+)?": self.info,
            rf"{_WEB}\.git/info/lfs/objects/batch": self.batch,
            rf"{_WEB}/resolve/\w+/(?P<file>.+)": self.resolve,
        }
        for pattern, handler in routes.items():
            if match := re.fullmatch(pattern, path):
                parts = match.groupdict()
                if "name" in parts:
                    self.name = parts.pop("name")
                    self.repo = hub.repositories.get((parts.pop("kind") or "model", self.name))
                    if not self.repo:
                        return self.reply({}, 404, X_Error_Code="RepoNotFound")
                return handler(**parts)
        return self.reply({}, 404)

    do_GET = do_HEAD = do_POST = do_PUT = route

    def create(self):
        asked = json.loads(self.body)
        kind, name = asked.get("type") or "model", f"{asked.get('organization') or 'owner'}/{asked['name']}"
        status = 409 if (kind, name) in self.server.repositories else 200
        if asked.get("sdk") == "gradio" and self.server.is_free and status == 200:
            return self.reply({"error": "Payment required"}, 402)
        private = bool(asked.get("private")) or asked.get("visibility") == "private"
        self.server.repositories.setdefault((kind, name), Repository(private, asked.get("sdk")))
        return self.reply({"url": f"{self.server.url}/{'' if kind == 'model' else kind + 's/'}{name}"}, status)

    def validate(self):
        valid = isinstance(yaml.safe_load(json.loads(self.body)["content"].split("---\n")[1]), dict)
        self.reply({}, 200 if valid else 400)

    def preupload(self):
        modes = [
            {
                "path": path,
                "shouldIgnore": False,
                "uploadMode": "lfs" if path.endswith((".safetensors", ".parquet")) else "regular",
            }
            for path in (file["path"] for file in json.loads(self.body)["files"])
        ]
        self.reply({"files": modes})

    def batch(self):
        objects = json.loads(self.body)["objects"]
        self.reply(
            {"objects": [o | {"actions": {"upload": {"href": f"{self.server.url}/blobs/{o['oid']}"}}} for o in objects]}
        )

    def put(self, oid):
        self.server.blobs[oid] = self.body
        self.reply({}, 200 if hashlib.sha256(self.body).hexdigest() == oid else 400)

    def commit(self):
        for line in map(json.loads, self.body.splitlines()):
            if line["key"] == "file":
                self.repo.files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "lfsFile":
                self.repo.files[line["value"]["path"]] = self.server.blobs[line["value"]["oid"]]
            elif line["key"] == "deletedFile":
                del self.repo.files[line["value"]["path"]]
        self.reply({"commitOid": self.repo.sha, "commitUrl": f"{self.server.url}/{self.name}/commit/{self.repo.sha}"})

    def info(self):
        siblings = [{"rfilename": name} for name in self.repo.files]
        self.reply({"id": self.name, "sha": self.repo.sha, "private": self.repo.private, "siblings": siblings})

    def tree(self, folder):
        names = [name for name in self.repo.files if name.startswith(f"{folder}/" if folder else "")]
        self.reply([{"type": "file", "path": name, "size": len(self.repo.files[name]), "oid": "0"} for name in names])

    def resolve(self, file):
        if (content := self.repo.files.get(file)) is None:
            return self.reply({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=self.repo.sha)
        return self.reply(content, ETag=f'"{hashlib.sha1(content).hexdigest()}"', X_Repo_Commit=self.repo.sha)


class MockHub(ThreadingHTTPServer):
    """Set `drop` to a part of a path, and those requests lose their connection."""

    is_free = False  # an account that may not create a Gradio Space

    def __init__(self, home):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.home = f"http://127.0.0.1:{self.server_port}", home
        self.repositories, self.blobs, self.drop = {}, {}, None
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def environment(self, token=TOKEN):
        """The clients read these as they are imported, so they serve a new process."""
        hub = {"HF_ENDPOINT": self.url, "HF_TOKEN": token, "HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
        caches = {"HF_HOME": str(self.home), "HF_HUB_CACHE": str(self.home / "hub"), "HF_UPDATE_DOWNLOAD_COUNTS": "0"}
        caches["HF_ASSETS_CACHE"] = str(self.home / "assets")
        return os.environ | hub | caches | {"NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}

    def run(self, *arguments, token=TOKEN):
        """Run Python with these arguments, against this Hub."""
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment(token), cwd=self.home, capture_output=True, text=True)
        return Outcome(done.returncode, done.stdout, done.stderr)
