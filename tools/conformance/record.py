#!/usr/bin/env python3
"""Records a suite: real manifests, one-edit mutants of them, and the API server's verdicts.

    record.py STATE SUITE SAMPLE_DIR... [--mutants N] [--updates N] [--seed N]

STATE is a running server (apiserver.py). SUITE/crds is installed first, where it exists, and
only its kinds are sampled; without it, built-in kinds are. Writes SUITE/cases.jsonl.
"""

from __future__ import annotations

import argparse
import copy
import json
import random
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from apiserver import NEVER_STORED, Json, Server, documents

Steps = tuple[Any, ...]
PLACEHOLDER = re.compile(r"\$\{[^}]*\}")
# Verdicts that rest on the cluster's state or admission settings, not on the manifest.
STATEFUL = re.compile(
    "already exists|already allocated|failed to allocate|not found|PodSecurity|feature.gate|"
    "not configured on this cluster|resourceVersion|precondition|uid mismatch|terminat(ed|ing)|"
    "only dynamically provisioned|does not match the (name|namespace)|Timeout:|"
    "typed patch object|no such key: status|Internal error", re.IGNORECASE)
# Config Connector's own webhook fills these in before the server validates.
WEBHOOK_DEFAULTED = re.compile(r'cnrm.*(spec\.(project|folder|organization|billingAccount)Ref: Required|"spec" must)')
KEY_MATERIAL = re.compile("PRIVATE KEY|LS0tLS1CRUdJTi")
STRINGS = ["", "Not Valid!", "x" * 300, "other", "0", "-1", "a.b/c", "UPPER", "1.5Gi", "10s", "é"]
NUMBERS = [0, -1, 1, 7, 101, 70000, 2**31, 1.5]
SHAPES = ["text", 3, True, ["item"], {"key": "value"}]


class Dumper(yaml.SafeDumper):
    """Quotes every string that Kubernetes' YAML 1.1 reader would take for something else."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


Dumper.add_implicit_resolver("tag:yaml.org,2002:bool", re.compile(r"^[yYnN]$"), list("yYnN"))
Dumper.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^[-+.\d][\d._eE+-]*$|^0o\d+$"),
                             list("-+.0123456789"))


def dump(obj: Json) -> str:
    return yaml.dump(obj, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=1000)


def read_all(folder: Path, clean: bool = False) -> Iterator[Json]:
    for path in sorted(folder.rglob("*.y*ml")):
        try:
            text = path.read_text()
            yield from documents(PLACEHOLDER.sub("example", text) if clean else text)
        except (yaml.YAMLError, OSError, ValueError):
            continue


def walk(node: Any, schema: Json, steps: Steps = ()) -> Iterator[tuple[Steps, Any, Json]]:
    yield steps, node, schema
    if isinstance(node, dict):
        rest = schema.get("additionalProperties")
        for key, child in node.items():
            known = schema.get("properties", {}).get(key, rest if isinstance(rest, dict) else {})
            yield from walk(child, known, (*steps, key))
    elif isinstance(node, list):
        for index, child in enumerate(node):
            yield from walk(child, schema.get("items", {}), (*steps, index))


def plausible(schema: Json, rng: random.Random) -> Any:
    if schema.get("enum"):
        return rng.choice(schema["enum"])
    match schema.get("type"):
        case "object":
            known = schema.get("properties", {})
            names = [n for n in known if n in schema.get("required", []) or n == "name"]
            return {name: plausible(known[name], rng) for name in names}
        case "array":
            return [plausible(schema.get("items", {}), rng)]
        case "integer" | "number":
            return schema.get("minimum", 1)
        case "boolean":
            return rng.random() < 0.5
    return "example"


def mutate(obj: Json, schema: Json, rng: random.Random) -> tuple[str, Json]:
    """One random edit, anywhere but in apiVersion, kind and metadata.namespace."""
    obj = copy.deepcopy(obj)
    fixed = [(), ("apiVersion",), ("kind",), ("metadata",), ("metadata", "namespace")]
    places = [place for place in walk(obj, schema) if place[0] not in fixed]
    weights = [0.25 if place[0][0] == "metadata" else 1 for place in places]
    steps, node, schema = rng.choices(places, weights)[0]
    parent, key = obj, steps[-1]
    for step in steps[:-1]:
        parent = parent[step]
    edits = ["delete", "delete", "null", "retype", "value", "value", "value"]
    absent = [name for name in schema.get("properties", {}) if isinstance(node, dict) and name not in node]
    edits += ["add"] * 6 * bool(absent) + ["typo"] * isinstance(key, str)
    edit = rng.choice(edits)
    if edit == "delete":
        del parent[key]
    elif edit == "null":
        parent[key] = None
    elif edit == "retype":
        parent[key] = rng.choice([shape for shape in SHAPES if type(shape) is not type(node)])
    elif edit == "typo":
        parent[rng.choice([key + "s", key[:-1] or "x", key.capitalize()])] = parent.pop(key)
    elif edit == "add":
        name = rng.choice(absent)
        node[name] = plausible(schema["properties"][name], rng)
    elif schema.get("enum") and rng.random() < 0.6:
        parent[key] = rng.choice(schema["enum"])
    elif isinstance(node, bool):
        parent[key] = not node
    elif isinstance(node, (int, float)):
        parent[key] = rng.choice(NUMBERS)
    elif isinstance(node, list):
        parent[key] = rng.choice([[], node + node[:1], node + node[:1]])
    else:
        parent[key] = {} if isinstance(node, dict) else rng.choice(STRINGS)
    return f"{edit} {'.'.join(map(str, steps))}", obj


def install(server: Server, folder: Path) -> dict[tuple[str, str], Json]:
    schemas = {}
    for crd in (doc for doc in read_all(folder) if doc.get("kind") == "CustomResourceDefinition"):
        server.install(crd)
        spec = crd["spec"]
        for version in spec["versions"]:
            key = f"{spec['group']}/{version['name']}", spec["names"]["kind"]
            schemas[key] = version["schema"]["openAPIV3Schema"]
    time.sleep(5)
    return schemas


def samples(folders: list[Path], schemas: dict[tuple[str, str], Json]) -> Iterator[Json]:
    seen = set()
    for obj in (doc for folder in folders for doc in read_all(folder, clean=True)):
        key, metadata = (obj.get("apiVersion"), obj.get("kind")), obj.get("metadata")
        if not (all(isinstance(part, str) for part in key) and isinstance(metadata, dict)):
            continue
        wanted = key in schemas if schemas else key[1] != "CustomResourceDefinition"
        shape = key, repr({k: v for k, v in obj.items() if k != "metadata"})
        small = len(shape[1]) < 8000 and not KEY_MATERIAL.search(shape[1])
        if wanted and small and metadata.get("name") and shape not in seen:
            seen.add(shape)
            yield obj


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("state", "suite"):
        parser.add_argument(name, type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    for name, default in (("mutants", 3), ("updates", 0), ("seed", 1), ("most", 100_000)):
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    server, rng = Server(args.state), random.Random(args.seed)
    schemas = install(server, args.suite / "crds") if (args.suite / "crds").exists() else {}
    cases: list[Json] = []

    def record(topic: str, edit: str, obj: Json, old: Json | None = None) -> bool:
        texts = {"manifest": dump(obj)} | ({"old": dump(old)} if old else {})
        try:
            answer = server.ask(*texts.values())
        except (LookupError, ValueError, TypeError):
            return False
        message = answer.get("message", "")
        if not (STATEFUL.search(message) or WEBHOOK_DEFAULTED.search(message)):
            cases.append({"id": f"{topic}/{len(cases)}", "topic": topic, "edit": edit, **texts, **answer})
        return bool(answer["verdict"] == "accept")

    found = list(samples(args.folders, schemas))
    for obj in rng.sample(found, min(args.most, len(found))):
        if not record("as-published", "none", obj):
            continue
        schema = schemas.get((obj["apiVersion"], obj["kind"]), {})
        updates = 0 if obj["kind"] in NEVER_STORED else args.updates
        for _ in range(args.mutants):
            edit, mutant = mutate(obj, schema, rng)
            # Whether a claim may be resized depends on its being bound.
            resize = obj["kind"] == "PersistentVolumeClaim" and re.search("resources|volumeAttr", edit)
            if record("mutant", edit, mutant) and updates and "metadata.name" not in edit and not resize:
                updates -= 1
                record("update", edit, mutant, obj)
    args.suite.mkdir(parents=True, exist_ok=True)
    (args.suite / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
    print(f"{len(cases)} cases, {sum(case['verdict'] == 'reject' for case in cases)} rejected")


if __name__ == "__main__":
    main()
