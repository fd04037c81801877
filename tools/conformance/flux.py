#!/usr/bin/env python3
"""Holds crdlint against the real Flux, on any repository.

    flux.py CRDLINT REPOSITORY ENTRY... [--root FOLDER] [--config-maps GLOB] [--outside-variables]

Each ENTRY is a file of root Kustomizations. For each of them, and each that they build in turn,
`crdlint --build --unit` must give the objects of `flux build kustomization --dry-run`, equal by
value. Paths start at REPOSITORY. A dry run masks Secrets, so only their keys are compared.
Needs PyYAML, `flux`, and `unshare`, which keeps Flux off the network.
"""

from __future__ import annotations

import argparse
import copy
import json
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from subprocess import CompletedProcess
from typing import Any

from builds import run

from apiserver import Json, documents

Difference = tuple[str, Any, Any]
OWNER_LABELS = ("kustomize.toolkit.fluxcd.io/name", "kustomize.toolkit.fluxcd.io/namespace")
ABSENT = "<absent>"


def is_unit(obj: Json) -> bool:
    return obj.get("kind") == "Kustomization" and "fluxcd" in obj.get("apiVersion", "")


def identity(obj: Json) -> tuple[str, ...]:
    return obj["apiVersion"], obj["kind"], obj["metadata"].get("namespace", ""), obj["metadata"]["name"]


def comparable(stream: str) -> list[Json]:
    objects = documents(stream)
    for obj in objects:
        labels = obj["metadata"].get("labels") or {}
        obj["metadata"]["labels"] = {key: value for key, value in labels.items() if key not in OWNER_LABELS}
        if obj["kind"] == "Secret":
            obj.pop("sops", None)
            obj.update({key: sorted(obj[key]) for key in ("data", "stringData") if key in obj})
    return sorted(objects, key=identity)


def differences(ours: Any, theirs: Any, path: str = "") -> Iterator[Difference]:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        if placeholders := [key for key in ours if "${" in str(key) and key not in theirs]:
            yield path, placeholders[0], ABSENT
            return
        for key in ours | theirs:
            yield from differences(ours.get(key, ABSENT), theirs.get(key, ABSENT), f"{path}.{key}")
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        for index, (one, other) in enumerate(zip(ours, theirs)):
            yield from differences(one, other, f"{path}[{index}]")
    elif ours != theirs or type(ours) is not type(theirs):
        yield path, ours, theirs


def flux_build(top: Path, root: Path, unit: Json, config_maps: dict[str, Json]) -> CompletedProcess[str]:
    """A dry run reads no `substituteFrom`, so the known ConfigMaps' values go into `substitute`."""
    unit = copy.deepcopy(unit)
    post_build = unit["spec"].get("postBuild", {})
    if sources := post_build.get("substituteFrom"):
        known = {key: value for source in sources for key, value in config_maps.get(source["name"], {}).items()}
        post_build["substitute"] = known | post_build.get("substitute", {})
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        json.dump(unit, file)
        file.flush()
        return run(top, "unshare", "-n", "flux", "build", "kustomization", unit["metadata"]["name"],
                   "--namespace", unit["metadata"].get("namespace", "flux-system"),
                   "--path", root / unit["spec"]["path"], "--kustomization-file", file.name, "--dry-run")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("repository", type=Path)
    parser.add_argument("entries", type=Path, nargs="+")
    parser.add_argument("--root", type=Path, default=Path(), help="the folder at which the source's paths start")
    parser.add_argument("--config-maps", help="the files with the ConfigMaps that `substituteFrom` names")
    parser.add_argument("--outside-variables", action="store_true",
                        help="let a variable be unknown also in a unit without `substituteFrom`")
    args = parser.parse_args()
    top = args.repository.resolve()
    files = sorted(top.glob(args.config_maps)) if args.config_maps else []
    config_maps = {obj["metadata"]["name"]: obj["data"] for file in files
                   for obj in documents(file.read_text()) if obj.get("kind") == "ConfigMap"}
    queue = [obj for entry in args.entries for obj in documents((top / entry).read_text()) if is_unit(obj)]
    seen = set()
    total: Counter[str] = Counter()
    while queue:
        unit = queue.pop(0)
        name = f"{unit['metadata'].get('namespace', 'flux-system')}/{unit['metadata']['name']}"
        # A bootstrapped Kustomization builds itself.
        if name in seen:
            continue
        seen.add(name)
        real = flux_build(top, args.root, unit, config_maps)
        if real.returncode:
            total["failed"] += 1
            print(f"{name}: Flux fails: {real.stderr.strip()[:300]}")
            continue
        theirs = comparable(real.stdout)
        queue += filter(is_unit, theirs)
        ours = run(top, args.binary.resolve(), "--build", "--unit", name)
        if ours.returncode:
            total["differ"] += 1
            print(f"{name}: crdlint fails: {ours.stderr.strip()[:300]}")
            continue
        found = list(differences(comparable(ours.stdout), theirs))
        is_open = args.outside_variables or unit["spec"].get("postBuild", {}).get("substituteFrom")
        faults = [one for one in found if not (is_open and isinstance(one[1], str) and "${" in one[1])]
        total.update({"differ" if faults else "equal": 1, "objects": len(theirs), "unknown": len(found) - len(faults)})
        if faults:
            print(f"{name}: {str(faults[:2])[:500]}")
    print("{equal} units are equal, {differ} differ and {failed} fail in Flux; "
          "{objects} objects, with {unknown} unknown values left out".format_map(total))
    sys.exit(bool(total["differ"] or not total["equal"]))


if __name__ == "__main__":
    main()
