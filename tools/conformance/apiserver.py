#!/usr/bin/env python3
"""A real kube-apiserver on loopback, asked for its verdict on a manifest.

    micromamba create -y -p DIR -c conda-forge kubernetes-server=1.34.3 etcd
    PATH=DIR/bin:$PATH apiserver.py start STATE [FLAG...]    # a scratch folder; kube-apiserver's flags
    apiserver.py install STATE crds/*.yaml
    apiserver.py ask STATE new.yaml [old.yaml]
    apiserver.py stop STATE

A create is a POST of the YAML text with dryRun=All and fieldValidation=Strict. An update
stores the old object and dry-runs the new one: a PUT for a custom resource, and for a built-in
kind, where the server fills in values of its own, a server-side apply by the same manager.
STATE/kubeconfig serves kubectl. Needs PyYAML and openssl.
"""

from __future__ import annotations

import http.client
import json
import os
import secrets
import signal
import socket
import ssl
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import yaml

Json = dict[str, Any]
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
APPLY = "application/apply-patch+yaml"
MANAGER = "fieldManager=conformance&force=true"
# These plugins judge an object by what else the cluster holds, which no offline check knows.
STATEFUL_PLUGINS = "NamespaceLifecycle,ServiceAccount,Priority,RuntimeClass,ResourceQuota"
# Storing one of these can make the server call out to an address that it names.
NEVER_STORED = {"APIService", "CustomResourceDefinition", "MutatingWebhookConfiguration",
                "ValidatingWebhookConfiguration"}


class Loader(yaml.CSafeLoader):
    """Keeps timestamps and a bare `=` as strings, as Kubernetes does."""


for _tag in ("timestamp", "value"):
    Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda loader, node: node.value)


def documents(text: str) -> list[Json]:
    return [doc for doc in yaml.load_all(text, Loader) if isinstance(doc, dict)]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def start(state: Path, flags: Sequence[str] = ()) -> None:
    state.mkdir(parents=True, exist_ok=True)
    client, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port, token, key = free_port(), secrets.token_hex(16), state / "sa.key"
    subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
    (state / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    commands = [
        ["etcd", f"--data-dir={state}/etcd", f"--listen-client-urls={client}",
         f"--advertise-client-urls={client}", f"--listen-peer-urls={peer}",
         f"--initial-advertise-peer-urls={peer}", f"--initial-cluster=default={peer}"],
        ["kube-apiserver", f"--etcd-servers={client}", f"--cert-dir={state}/certs",
         "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={port}",
         "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/12",
         f"--token-auth-file={state}/tokens.csv", "--authorization-mode=RBAC",
         "--service-account-issuer=https://127.0.0.1", f"--service-account-key-file={key}",
         f"--service-account-signing-key-file={key}", "--allow-privileged=true",
         "--watch-cache=false", f"--disable-admission-plugins={STATEFUL_PLUGINS}", *flags],
    ]
    pids = []
    for command in commands:
        with open(state / f"{command[0]}.log", "w") as log:
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                       start_new_session=True)
        pids.append(process.pid)
    (state / "state.json").write_text(json.dumps({"port": port, "token": token, "pids": pids}))
    (state / "kubeconfig").write_text(json.dumps({
        "apiVersion": "v1", "kind": "Config", "current-context": "local",
        "clusters": [{"name": "local", "cluster": {
            "server": f"https://127.0.0.1:{port}", "insecure-skip-tls-verify": True}}],
        "users": [{"name": "local", "user": {"token": token}}],
        "contexts": [{"name": "local", "context": {"cluster": "local", "user": "local"}}],
    }))
    for _ in range(240):
        try:
            if Server(state).request("GET", "/readyz")[0] == 200:
                return
        except OSError:
            pass
        time.sleep(0.5)
    stop(state)
    sys.exit(f"the server did not become ready: see {state}/kube-apiserver.log")


def stop(state: Path) -> None:
    for pid in json.loads((state / "state.json").read_text())["pids"]:
        try:
            os.kill(pid, signal.SIGKILL)
        except ProcessLookupError:
            pass


class Server:
    def __init__(self, state: Path) -> None:
        settings = json.loads((state / "state.json").read_text())
        self.token = settings["token"]
        self.connection = http.client.HTTPSConnection(
            "127.0.0.1", settings["port"], timeout=120, context=ssl._create_unverified_context())
        self.resources: dict[tuple[str, str], Json] = {}
        self.warnings: list[str] = []  # of the latest request

    def request(self, method: str, path: str, body: str | None = None,
                content_type: str = "application/yaml") -> tuple[int, Json]:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": content_type}
        self.connection.request(method, path, body and body.encode(), headers)
        response = self.connection.getresponse()
        text = response.read().decode(errors="replace")
        self.warnings = response.headers.get_all("Warning", [])
        return response.status, json.loads(text) if text.startswith("{") else {"message": text}

    def install(self, crd: Json) -> None:
        """Creates or replaces a CRD, without its conversion webhook."""
        crd = {**crd, "spec": {k: v for k, v in crd["spec"].items() if k != "conversion"}}
        path = f"{CRDS}/{crd['metadata']['name']}"
        code, stored = self.request("GET", path)
        if code == 200:
            version = stored["metadata"]["resourceVersion"]
            crd["metadata"] = {**crd["metadata"], "resourceVersion": version}
        method, path = ("PUT", path) if code == 200 else ("POST", CRDS)
        code, reply = self.request(method, path, json.dumps(crd), "application/json")
        if code >= 300:
            raise ValueError(reply["message"])
        self.resources.clear()

    def collection(self, obj: Json) -> str:
        api_version, kind = obj["apiVersion"], obj["kind"]
        root = f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
        if (api_version, kind) not in self.resources:
            for resource in self.request("GET", root)[1].get("resources", []):
                if "/" not in resource["name"]:
                    self.resources[api_version, resource["kind"]] = resource
        resource = self.resources.get((api_version, kind))
        if resource is None:
            raise LookupError(f"{api_version} {kind} is not served")
        metadata = obj.get("metadata")
        namespace = metadata.get("namespace") if isinstance(metadata, dict) else None
        if resource["namespaced"]:
            root += f"/namespaces/{quote(str(namespace or 'default'), safe='')}"
        return f"{root}/{resource['name']}"

    def address(self, obj: Json) -> str:
        return f"{self.collection(obj)}/{quote(obj['metadata']['name'], safe='')}"

    def store(self, manifest: str) -> Json:
        obj = documents(manifest)[0]
        if obj["kind"] in NEVER_STORED:
            raise ValueError(f"a {obj['kind']} is never stored")
        code, reply = self.request("PATCH", f"{self.address(obj)}?{MANAGER}", manifest, APPLY)
        if code >= 300:
            raise ValueError(f"the object to store is rejected: {reply['message']}")
        return reply

    def remove(self, obj: Json) -> None:
        self.request("DELETE", self.address(obj) + "?gracePeriodSeconds=0")
        self.request("PATCH", self.address(obj), '{"metadata":{"finalizers":null}}',
                     "application/merge-patch+json")

    def dry_run(self, manifest: str, stored: Json | None = None) -> tuple[int, Json]:
        """A create, or an update of the stored object."""
        obj = documents(manifest)[0]
        path, check = self.collection(obj), "?dryRun=All&fieldValidation=Strict"
        if stored is None:
            return self.request("POST", path + check, manifest)
        crd = f"{CRDS}/{path.rsplit('/', 1)[1]}.{obj['apiVersion'].split('/')[0]}"
        if self.request("GET", crd)[0] != 200:
            return self.request("PATCH", f"{self.address(obj)}{check}&{MANAGER}", manifest, APPLY)
        obj["metadata"]["resourceVersion"] = stored["metadata"]["resourceVersion"]
        return self.request("PUT", self.address(obj) + check, json.dumps(obj), "application/json")

    def ask(self, manifest: str, old: str | None = None) -> Json:
        """The verdict on one document: accept, or reject with the fields that the server names."""
        if old is None:
            return verdict(*self.dry_run(manifest))
        stored = self.store(old)
        try:
            return verdict(*self.dry_run(manifest, stored))
        finally:
            self.remove(stored)


def verdict(code: int, reply: Json) -> Json:
    if code < 300:
        return {"verdict": "accept"}
    causes = reply.get("details", {}).get("causes", [])
    fields = sorted({cause["field"] for cause in causes if cause.get("field") not in (None, "<nil>")})
    return {"verdict": "reject", "fields": fields, "message": reply["message"][:600]}


def main() -> None:
    if len(sys.argv) < 3 or sys.argv[1] not in ("start", "stop", "install", "ask"):
        sys.exit(__doc__)
    verb, state = sys.argv[1], Path(sys.argv[2]).resolve()
    if verb == "start":
        start(state, sys.argv[3:])
        return
    texts = [Path(name).read_text() for name in sys.argv[3:]]
    if verb == "stop":
        stop(state)
    elif verb == "ask":
        print(json.dumps(Server(state).ask(*texts), indent=2))
    else:
        server = Server(state)
        for doc in (doc for text in texts for doc in documents(text)):
            if doc.get("kind") == "CustomResourceDefinition":
                server.install(doc)
        time.sleep(2)  # the server takes a moment to serve a new CRD


if __name__ == "__main__":
    main()
