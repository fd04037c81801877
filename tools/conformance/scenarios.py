#!/usr/bin/env python3
"""Runs small repositories whose right findings are known.

    scenarios.py CRDLINT [FOLDER...]       default: all of testdata/conformance/scenarios

A scenario is a folder with a `case.json`:
  args      crdlint's arguments, in a copy of that folder that is a git repository
  expect    findings that must be there, each with its severity, file and line where only one is fair
  mentions  text that the output must hold, if any
  why       what happens in a cluster
  judge     the program or text that showed it; "report" where it rests on a user's report alone
Any other error fails the scenario, unless it lies in a file where an error is expected.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Json = dict[str, Any]
SCENARIOS = Path(__file__).resolve().parents[2] / "testdata/conformance/scenarios"


def fits(wanted: Json, finding: Json) -> bool:
    finding = {**finding, "file": os.path.normpath(finding["file"])}
    return all(finding.get(key) == value for key, value in wanted.items())


def fault(binary: Path, scenario: Path) -> str | None:
    case = json.loads((scenario / "case.json").read_text())
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(scenario, folder, symlinks=True, dirs_exist_ok=True, copy_function=shutil.copyfile,
                        ignore=shutil.ignore_patterns("case.json"))
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)
        subprocess.run(["git", "init", "-q", folder], check=True)
        done = subprocess.run([binary, *case["args"], "--format", "json"], cwd=folder,
                              capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        return f"exit {done.returncode}: {done.stderr.strip()[-150:]}"
    findings = [f for f in json.loads(done.stdout)["findings"] if f["rule"] != "missing-schema"]
    for wanted in case["expect"]:
        if not any(fits(wanted, finding) for finding in findings):
            return f"lacks {wanted}"
    faulty = [{key: value for key, value in wanted.items() if key == "file"}
              for wanted in case["expect"] if wanted.get("severity") != "warning"]
    for finding in findings:
        if finding["severity"] == "error" and not any(fits(place, finding) for place in faulty):
            return f"false error at {finding['file']}:{finding['line']}: {finding['message']}"
    return next((f"does not mention {text}" for text in case.get("mentions", []) if text not in done.stdout + done.stderr), None)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    folders = [Path(name) for name in sys.argv[2:]] or [SCENARIOS]
    scenarios = sorted(case.parent for folder in folders for case in folder.rglob("case.json"))
    faults = {scenario: fault(Path(sys.argv[1]).resolve(), scenario) for scenario in scenarios}
    for scenario, text in faults.items():
        if text:
            print(f"{scenario.parent.name}/{scenario.name}: {text}")
    failed = sum(map(bool, faults.values()))
    print(f"{len(faults) - failed} of {len(faults)} scenarios hold")
    sys.exit(bool(failed or not faults))


if __name__ == "__main__":
    main()
