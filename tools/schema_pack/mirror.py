"""Shows an object as a real API server has decoded and defaulted it, whether it is valid or not.

Mutating webhooks are called before validation, so one on loopback can note what it is handed.
"""

from __future__ import annotations

import base64
import json
import ssl
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import SimpleQueue

import sources
from model import Json

# These change an object before a webhook sees it, or refuse it.
EARLIER_PLUGINS = (
    "NamespaceLifecycle,LimitRanger,ServiceAccount,TaintNodesByCondition,Priority,"
    "DefaultTolerationSeconds,DefaultStorageClass,StorageObjectInUseProtection,RuntimeClass,"
    "DefaultIngressClass"
)
WEBHOOKS = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"


class Mirror:
    def __init__(self, server: sources.Server) -> None:
        self.server = server
        self.seen: SimpleQueue[Json] = SimpleQueue()

    def show(self, collection: str, manifest: Json) -> Json | None:
        """None where the object does not get as far as a webhook."""
        self.server.request("POST", f"{collection}?dryRun=All", manifest)
        return None if self.seen.empty() else self.seen.get()


@contextmanager
def running(minor: int, cache: Path) -> Iterator[Mirror]:
    with sources.running(minor, cache, {"disable-admission-plugins": EARLIER_PLUGINS}) as server:
        mirror = Mirror(server)
        certificate, key = server.state / "webhook.crt", server.state / "webhook.key"
        make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=mirror"]
        make += ["-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run([*make, "-keyout", key, "-out", certificate], check=True, capture_output=True)
        with ThreadingHTTPServer(("127.0.0.1", 0), _handler(mirror.seen)) as webhook:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, key)
            webhook.socket = context.wrap_socket(webhook.socket, server_side=True)
            threading.Thread(target=webhook.serve_forever, daemon=True).start()
            server.request("POST", WEBHOOKS, _configuration(webhook.server_port, certificate))
            _wait_for_webhook(mirror)
            yield mirror
            webhook.shutdown()


def _wait_for_webhook(mirror: Mirror) -> None:
    for _ in range(sources.STARTUP_SECONDS):
        if mirror.show("/api/v1/namespaces", {"apiVersion": "v1", "kind": "Namespace"}):
            return
        time.sleep(1)
    raise TimeoutError("the server does not call the webhook")


def _configuration(port: int, certificate: Path) -> Json:
    rule = {"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"], "operations": ["CREATE"]}
    bundle = base64.b64encode(certificate.read_bytes()).decode()
    webhook = {
        "name": "mirror.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "rules": [rule],
        "matchConditions": [{"name": "ours", "expression": "request.dryRun"}],
        "clientConfig": {"url": f"https://127.0.0.1:{port}/", "caBundle": bundle},
    }
    return {"metadata": {"name": "mirror"}, "webhooks": [webhook]}


def _handler(seen: SimpleQueue[Json]) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            request = review.pop("request")
            seen.put(request["object"])
            body = json.dumps({**review, "response": {"uid": request["uid"], "allowed": False}})
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, format: str, *args: object) -> None:
            """Thousands of requests would fill the terminal."""

    return Handler
