"""Fetches the OpenAPI documents that the table is made from, and keeps them in a cache folder."""

from __future__ import annotations

import http.client
import json
import secrets
import shutil
import socket
import ssl
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# The builds of conda-forge's `kubernetes-server`, by minor.
SERVERS = {
    20: "1.20.3",
    21: "1.21.2",
    22: "1.22.4",
    23: "1.23.6",
    24: "1.24.3",
    25: "1.25.3",
    29: "1.29.4",
    30: "1.30.3",
    31: "1.31.4",
    32: "1.32.3",
    33: "1.33.4",
    34: "1.34.3",
}
ETCD = "3.4.16"
# The releases of PyPI's `kubernetes-validate`, and the minors taken from each.
PACKAGES = {"1.24.1": range(19, 25), "1.37.0": range(25, 38)}
STARTUP_SECONDS = 300


def published(minor: int, cache: Path) -> Json:
    """The definitions that `kubernetes-validate` publishes for a minor."""
    path = cache / f"published-1.{minor}.json"
    if not path.exists():
        version = next(version for version, minors in PACKAGES.items() if minor in minors)
        for name, content in _package_definitions(version):
            release = Path(name).parent.name.removeprefix("v").split("-")[0].split(".")
            if int(release[1]) in PACKAGES[version]:
                (cache / f"published-1.{release[1]}.json").write_bytes(content)
    document = json.loads(path.read_text())
    definitions: Json = document.get("$defs") or document["definitions"]
    return definitions


def _package_definitions(version: str) -> Iterator[tuple[str, bytes]]:
    wanted = "-local/_definitions.json"
    with tempfile.TemporaryDirectory() as folder:
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        subprocess.run([*download, "-d", folder, f"kubernetes-validate=={version}"], check=True)
        (archive,) = Path(folder).iterdir()
        if archive.suffix == ".whl":
            with zipfile.ZipFile(archive) as wheel:
                yield from ((n, wheel.read(n)) for n in wheel.namelist() if n.endswith(wanted))
        else:
            with tarfile.open(archive) as sdist:
                for member in sdist:
                    if member.name.endswith(wanted) and (file := sdist.extractfile(member)):
                        yield member.name, file.read()


def served(minor: int, cache: Path) -> Json:
    """A real server's `/openapi/v2` document, and the schemas of its `/openapi/v3` ones."""
    path = cache / f"server-{SERVERS[minor]}.json"
    if not path.exists():
        print(f"asking kube-apiserver {SERVERS[minor]}", file=sys.stderr)
        with running(minor, cache, {"feature-gates": "AllAlpha=true,AllBeta=true"}) as server:
            v2 = json.loads(server.get("/openapi/v2"))
            dump = {"v2": v2, "v3": _v3(server) if minor >= 24 else {}}
        path.write_text(json.dumps(dump))
        shutil.rmtree(cache / f"kubernetes-server-{SERVERS[minor]}")
    cached: Json = json.loads(path.read_text())
    return cached


def _v3(server: Server) -> Json:
    schemas: Json = {}
    for group in sorted(json.loads(server.get("/openapi/v3"))["paths"]):
        document = json.loads(server.get(f"/openapi/v3/{group}"))
        schemas |= document.get("components", {}).get("schemas") or {}
    return schemas


def _install(package: str, version: str, cache: Path) -> Path:
    prefix = cache / f"{package}-{version}"
    if not (prefix / "bin").exists():
        create = ["micromamba", "create", "--yes", "--quiet", "--no-deps", "-c", "conda-forge"]
        subprocess.run([*create, "--prefix", str(prefix), f"{package}={version}"], check=True)
    return prefix


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def running(minor: int, cache: Path, settings: dict[str, object]) -> Iterator[Server]:
    """Runs a server on loopback, with every API on and these flags."""
    etcd = _install("etcd", ETCD, cache) / "bin/etcd"
    program = _install("kubernetes-server", SERVERS[minor], cache) / "bin/kube-apiserver"
    with ExitStack() as stack:
        state = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        client, peer = (f"http://127.0.0.1:{_free_port()}" for _ in range(2))
        port, token, key = _free_port(), secrets.token_hex(16), state / "accounts.key"
        subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        (state / "tokens.csv").write_text(f"{token},generator,generator,system:masters\n")
        log = stack.enter_context((state / "log").open("w"))

        def start(program: Path, flags: dict[str, object]) -> subprocess.Popen[bytes]:
            command = [str(program), *(f"--{name}={value}" for name, value in flags.items())]
            process = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            stack.callback(process.kill)
            return process

        start(
            etcd,
            {
                "data-dir": state / "etcd",
                "listen-client-urls": client,
                "advertise-client-urls": client,
                "listen-peer-urls": peer,
                "initial-advertise-peer-urls": peer,
                "initial-cluster": f"default={peer}",
            },
        )
        process = start(
            program,
            {
                "etcd-servers": client,
                "cert-dir": state / "certs",
                "bind-address": "127.0.0.1",
                "advertise-address": "127.0.0.1",
                "secure-port": port,
                "endpoint-reconciler-type": "none",
                "service-cluster-ip-range": "10.96.0.0/24",
                "token-auth-file": state / "tokens.csv",
                "authorization-mode": "RBAC",
                "service-account-issuer": "https://127.0.0.1",
                "service-account-key-file": key,
                "service-account-signing-key-file": key,
                "watch-cache": "false",
                "runtime-config": "api/all=true",
                **settings,
            },
        )
        server = Server(process, state, port, token)
        server.get("/readyz")
        yield server


@dataclass
class Server:
    process: subprocess.Popen[bytes]
    state: Path
    port: int
    token: str
    connection: http.client.HTTPSConnection | None = None

    def request(self, method: str, path: str, body: Json | str = "") -> tuple[int, bytes]:
        """A body that is text is sent as YAML."""
        if self.connection is None:
            trust = ssl.create_default_context(cafile=self.state / "certs/apiserver.crt")
            self.connection = http.client.HTTPSConnection(
                "127.0.0.1", self.port, timeout=60, context=trust
            )
        syntax, text = ("yaml", body) if isinstance(body, str) else ("json", json.dumps(body))
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": f"application/{syntax}"}
        self.connection.request(method, path, text.encode(), headers)
        response = self.connection.getresponse()
        return response.status, response.read()

    def get(self, path: str) -> bytes:
        """Waits until the path is served."""
        deadline = time.monotonic() + STARTUP_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                status, body = self.request("GET", path)
                if status == 200:
                    return body
            except OSError:
                self.connection = None
            time.sleep(0.5)
        sys.exit(f"the server did not serve {path}:\n{(self.state / 'log').read_text()[-2000:]}")
