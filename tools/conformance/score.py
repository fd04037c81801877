#!/usr/bin/env python3
"""Scores a crdlint binary against the recorded verdicts.

    score.py CRDLINT [SUITE...] [--show N] [--topic T]... [--keep DIR] [--target 1.34]

A SUITE is a folder with a cases.jsonl, a folder of such folders, or the name of one under
testdata/conformance/suites. With none, all of those are scored.
A case counts as rejected when crdlint reports a finding of severity `error` in its file.
Exits 1 where any case is falsely rejected or missed. Needs only the standard library.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

Json = dict[str, Any]
SUITES = Path(__file__).resolve().parents[2] / "testdata/conformance/suites"
COLUMNS = ("valid", "falsely rejected", "invalid", "missed", "misplaced")


def find(name: str) -> list[Path]:
    """The suite of that name or path, or the suites in a folder of suites."""
    folder = Path(name).resolve() if Path(name).exists() else SUITES / name
    suites = sorted(path.parent for path in folder.glob("**/cases.jsonl"))
    if not suites:
        sys.exit(f"{name} holds no suite")
    return suites


def load(suite: Path) -> list[Json]:
    return [json.loads(line) for line in (suite / "cases.jsonl").read_text().split("\n") if line]


def batches(cases: list[Json]) -> list[tuple[str, list[Json]]]:
    """The cases that share a run of crdlint, under the name of that run's folder."""
    groups = defaultdict(list)
    for case in cases:
        name = "updates" if "old" in case else "creates"
        groups[f"{case['policies']}/{name}" if "policies" in case else name].append(case)
    return sorted(groups.items())


def write_out(cases: list[Json], folder: Path) -> None:
    """Case N becomes new/N.yaml, and old/N.yaml where it is an update."""
    for side, key in (("new", "manifest"), ("old", "old")):
        (folder / side).mkdir(parents=True)
        for number, case in enumerate(cases):
            if key in case:
                (folder / side / f"{number}.yaml").write_bytes(case[key].encode())


def errors(binary: str, target: str, suite: Path, cases: list[Json], folder: Path) -> dict[int, list[Json]]:
    write_out(cases, folder)
    command = [binary, "new", "--format", "json", "--kubernetes-version", target]
    owner = suite.parent / (suite / "crds-of").read_text().strip() if (suite / "crds-of").exists() else suite
    command += ["--crds", str(owner / "crds")] if (owner / "crds").exists() else []
    command += ["--base-dir", "old"] if "old" in cases[0] else []
    if "policies" in cases[0]:
        command += ["--policies", str(suite / "policies" / f"{cases[0]['policies']}.yaml")]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if run.returncode not in (0, 1):
        sys.exit(f"{suite.name}: exit {run.returncode}: {run.stderr[-500:]}")
    found = defaultdict(list)
    for finding in json.loads(run.stdout)["findings"]:
        file = Path(finding["file"])
        if finding["severity"] == "error" and file.parent.name == "new":
            found[int(file.stem)].append(finding)
    return found


def same_branch(one: str, other: str) -> bool:
    """Whether one field path leads into the other."""
    a, b = (re.findall(r"[^.\[\]\"']+", path) for path in (one, other))
    return bool(a) and a[: len(b)] == b[: len(a)]


def judge(case: Json, found: list[Json]) -> str | None:
    if case["verdict"] == "accept":
        return "falsely rejected" if found else None
    if not found:
        return "missed"
    fields = case.get("fields")
    if fields and not any(same_branch(f.get("path") or "", field) for f in found for field in fields):
        return "misplaced"
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("suites", nargs="*", help="folders, or names of shipped suites")
    parser.add_argument("--show", type=int, default=0, help="print this many disagreements a suite")
    parser.add_argument("--topic", action="append")
    parser.add_argument("--keep", type=Path, help="write the cases' files into this new folder")
    parser.add_argument("--target", default="1.34", help="the Kubernetes version to check against")
    parser.add_argument("--known-miss", action="append", default=[], metavar="SUITE/ID",
                        help="a case that is counted, and does not fail the run")
    args = parser.parse_args()
    suites = [suite for name in args.suites or [str(SUITES)] for suite in find(name)]
    total: Counter[str] = Counter()
    known_misses = 0
    print(f"{'':40}" + "".join(f"{column:>18}" for column in COLUMNS))
    for suite in suites:
        cases = [case for case in load(suite) if not args.topic or case["topic"] in args.topic]
        rows: dict[str, Counter[str]] = defaultdict(Counter)
        notes = []
        for name, batch in batches(cases):
            with tempfile.TemporaryDirectory() as scratch:
                folder = (args.keep or Path(scratch)) / suite.name / name
                found = errors(str(args.binary.resolve()), args.target, suite, batch, folder)
            for number, case in enumerate(batch):
                rows[case["topic"]]["valid" if case["verdict"] == "accept" else "invalid"] += 1
                if fault := judge(case, found[number]):
                    rows[case["topic"]][fault] += 1
                    known_misses += fault == "missed" and f"{suite.name}/{case['id']}" in args.known_miss
                    ours = "; ".join(finding["message"] for finding in found[number])
                    notes.append(f"  {fault}: {case['id']} ({name}/new/{number}.yaml)\n"
                                 f"    expected: {case.get('message', 'accept')[:300]}\n    got: {ours[:300]}")
        for topic, row in sorted(rows.items()):
            print(f"{suite.name + ' ' + topic:40}" + "".join(f"{row[column]:>18}" for column in COLUMNS))
            total += row
        for note in notes[: args.show]:
            print(note)
    print(f"falsely rejected {total['falsely rejected']} of {total['valid']}, "
          f"missed {total['missed']} of {total['invalid']}, misplaced {total['misplaced']}")
    sys.exit(bool(total["falsely rejected"] or total["missed"] > known_misses or not total))


if __name__ == "__main__":
    main()
