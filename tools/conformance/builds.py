#!/usr/bin/env python3
"""Holds crdlint against the real Kustomize, on any repository.

    builds.py CRDLINT REPOSITORY... [--most N] [--mutants N] [--seed N] [--show N] [--keep DIR]

Each root kustomization, but for scaffolding under `templates/`, is copied out with the files that
it names, as it is and with one edit.
  build    `crdlint --build` must give Kustomize's objects, equal by value, and fail where it fails.
           Exit status 2 is counted as declined.
  verdict  A plain check of the sources, with the unedited ones as its base, must report an error
           exactly where Kustomize fails or the same check of Kustomize's output reports one.
Needs PyYAML, `kustomize`, and `unshare`, which keeps Kustomize off the network.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from record import Dumper, mutate

import yaml
from apiserver import Json, Loader, documents

NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
KUSTOMIZE = ["unshare", "-n", "kustomize", "build", "--load-restrictor", "LoadRestrictionsNone"]
REMOTE = re.compile(r"://|git@|github\.com/")
NEEDS_A_PROGRAM = re.compile("enable-helm|external plugins|unable to find plugin|git fetch|dial tcp")
# Edits that people make to a kustomization. Most are harmless in most places.
SETTINGS: list[Json] = [
    {"commonLabels": {"team": "web"}}, {"labels": [{"pairs": {"team": "web"}}]},
    {"labels": [{"pairs": {"release": "1.2.3+build"}, "includeTemplates": True}]},
    {"namePrefix": "production-europe-west1-"}, {"nameSuffix": "-v2"}, {"nameSuffix": ".v2"},
    {"namespace": "moved"}, {"replicas": [{"name": "nobody", "count": 2}]},
    {"configMapGenerator": [{"name": "settings", "behavior": "merge", "literals": ["a=b"]}]},
    {"configMapGenerator": [{"name": "settings", "literals": ["a=b"]}]},
]
COLUMNS = ("built", "differ", "declined", "sound", "falsely rejected", "broken", "missed")


def load(path: Path) -> list[Any]:
    try:
        return [doc for doc in yaml.load_all(path.read_text(), Loader) if doc is not None]
    except (yaml.YAMLError, OSError, ValueError):
        return []


def strings(node: Any) -> Iterator[str]:
    if isinstance(node, str) and node and "\n" not in node and len(node) < 200:
        yield node.split("=")[-1]
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from strings(child)


def closure(file: Path, top: Path, found: set[Path]) -> set[Path]:
    """A kustomization file and the files that it names, directly or through other ones."""
    found.add(file)
    for name in strings(load(file)):
        path = Path(os.path.normpath(file.parent / name))
        if path.is_relative_to(top) and path.is_file():
            found.add(path)
        for inner in (path / n for n in NAMES if path.is_relative_to(top)):
            if inner.is_file() and inner not in found:
                closure(inner, top, found)
    return found


def roots(top: Path) -> dict[Path, set[Path]]:
    files = sorted(p for name in NAMES for p in top.rglob(name) if "/." not in f"/{p.relative_to(top)}")
    closures = {file: closure(file, top, set()) for file in files}
    used = {inner for file, found in closures.items() for inner in found if inner != file}
    return {file: found for file, found in closures.items()
            if file not in used and "templates" not in file.relative_to(top).parts
            and not re.search(r"(?m)^kind: Component", file.read_text())
            and not any(REMOTE.search(f"{doc.get('resources')} {doc.get('bases')} {doc.get('components')}")
                        for f in found if f.name in NAMES for doc in load(f) if isinstance(doc, dict))}


def edit(folder: Path, rng: random.Random) -> str:
    """One edit: to a kustomization's settings, to an object's name, or anywhere in a small file."""
    files = sorted(p for p in folder.rglob("*.y*ml") if p.is_file() and p.stat().st_size < 20_000 and load(p))
    file = rng.choices(files, [4 if p.name in NAMES or "patch" in str(p) else 1 for p in files])[0]
    docs = load(file)
    doc = rng.choice(docs)
    if file.name in NAMES and rng.random() < 0.5:
        doc.update(setting := rng.choice(SETTINGS))
        what = f"set {next(iter(setting))}"
    elif isinstance(doc, dict) and "name" in (doc.get("metadata") or {}) and rng.random() < 0.3:
        doc["metadata"]["name"] += "-new"
        what = "rename"
    else:
        what, docs[docs.index(doc)] = mutate(doc, {}, rng)
    file.write_text(yaml.dump_all(docs, Dumper=Dumper, sort_keys=False, width=1000))
    return f"{file.relative_to(folder)}: {what}"


def run(folder: Path, *command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)


def errors(binary: Path, folder: Path, new: str, old: str) -> list[str]:
    done = run(folder, binary, new, "--base-dir", old, "--format", "json")
    if not done.stdout or done.returncode not in (0, 1, 2):
        sys.exit(f"crdlint gave no report, and exit status {done.returncode}: {done.stderr[-500:]}")
    return [f["message"] for f in json.loads(done.stdout)["findings"] if f["severity"] == "error"]


def by_value(stream: str) -> list[str]:
    return sorted(json.dumps(doc, sort_keys=True, default=str) for doc in documents(stream))


def judge(binary: Path, folder: Path, root: Path) -> dict[str, str]:
    """The columns that the case in `folder` counts in, each with its evidence."""
    real, ours = run(folder, *KUSTOMIZE, "new" / root), run(folder, binary, "--build", "new" / root)
    counts = {"built": ""}
    if ours.returncode == 2:
        counts["declined"] = ours.stderr
    elif bool(ours.returncode) != bool(real.returncode) or (
            not real.returncode and by_value(ours.stdout) != by_value(real.stdout)):
        counts["differ"] = real.stderr + ours.stderr
    (folder / "new.yaml").write_text(real.stdout)
    faults = [real.stderr] if real.returncode else errors(binary, folder, "new.yaml", "old.yaml")
    found = errors(binary, folder, "new", "old")
    counts["broken" if faults else "sound"] = ""
    if bool(faults) != bool(found):
        counts["missed" if faults else "falsely rejected"] = (faults or found)[0]
    return counts


def cases(top: Path, most: int, mutants: int, rng: random.Random) -> Iterator[tuple[str, Path, Path]]:
    """Each case's description, its folder with `old` and `new`, and the root's place in those."""
    found = sorted(roots(top).items())
    for file, files in rng.sample(found, min(most, len(found))):
        root = file.parent.relative_to(top)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            for path in files:
                (folder / "old" / path.relative_to(top)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, folder / "old" / path.relative_to(top))
            before = run(folder, *KUSTOMIZE, "old" / root)
            (folder / "old.yaml").write_text(before.stdout)
            if NEEDS_A_PROGRAM.search(before.stderr):
                continue
            for number in range(1 if before.returncode or len(before.stdout) > 300_000 else 1 + mutants):
                shutil.rmtree(folder / "new", ignore_errors=True)
                shutil.copytree(folder / "old", folder / "new")
                try:
                    what = edit(folder / "new", rng) if number else "as published"
                except (AttributeError, LookupError, TypeError):
                    continue
                used = closure(folder / "new" / root / file.name, folder / "new", set())
                for orphan in {path for path in (folder / "new").rglob("*") if path.is_file()} - used:
                    orphan.unlink()
                yield f"{root}, {what}", folder, root


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("repositories", type=Path, nargs="+")
    for name, default in (("most", 100_000), ("mutants", 0), ("seed", 1), ("show", 0)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--keep", type=Path, help="copy each disagreement into this new folder")
    args = parser.parse_args()
    total: Counter[str] = Counter()
    print(f"{'':28}" + "".join(f"{column:>18}" for column in COLUMNS))
    for top in args.repositories:
        row: Counter[str] = Counter()
        notes: list[str] = []
        for what, folder, root in cases(top.resolve(), args.most, args.mutants, random.Random(args.seed)):
            counts = judge(args.binary.resolve(), folder, root)
            row.update(counts.keys())
            for column in counts.keys() & {"differ", "falsely rejected", "missed"}:
                notes.append(f"  {len(notes)} {column}: {what}\n    {counts[column].strip()[-250:]}")
                if args.keep:
                    shutil.copytree(folder, args.keep / top.name / str(len(notes) - 1))
        print(f"{top.name:28}" + "".join(f"{row[column]:>18}" for column in COLUMNS), *notes[: args.show], sep="\n")
        total += row
    print("builds: {differ} differ and {declined} declined of {built}; ".format_map(total)
          + f"falsely rejected {total['falsely rejected']} of {total['sound']}, missed {total['missed']} of {total['broken']}")
    sys.exit(bool(total["differ"] or total["falsely rejected"] or total["missed"] or not total))


if __name__ == "__main__":
    main()
