#!/usr/bin/env python3
"""Times crdlint beside the programs that it replaces, and prints the tables of docs/performance.md.

Each option adds its tables. A TEMPLATE is a local -schema-location for kubeconform, and together
they must cover the built-in kinds and the workloads' CRDs, already converted.
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

import growth
import loose_files
import repositories
from timing import Job, measure

REPOSITORY = Path(__file__).resolve().parents[2]


def report_policies(args: argparse.Namespace) -> None:
    ours = Job([str(args.crdlint), "--no-config", "--policies=policies.yaml", "workloads.yaml"], args.policies)
    peer = Job(["kyverno", "apply", "policies.yaml", "--resource=workloads.yaml"], args.policies)
    own, other = measure(args.rounds, ours, peer)
    print("\n| Workload | crdlint | `kyverno apply` | Times its speed |\n|---|---|---|---|")
    print(f"| Policies | {own} | {other} | {other.seconds / own.seconds:.0f} |", flush=True)


def main() -> None:
    def absolute(text: str) -> Path:
        return Path(shutil.which(text) or text).resolve()

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repository", type=absolute, action="append", default=[], help="a checkout (repeats)")
    parser.add_argument("--edit", type=Path, help="a manifest of the first checkout, for the editor, watch and hook")
    parser.add_argument("--suites", type=absolute, help="the conformance suites, from which loose files are made")
    parser.add_argument("--policies", type=absolute, help="a folder with Kyverno's policies.yaml, and workloads.yaml")
    parser.add_argument("--growth", action="store_true", help="ten times the overlays, patches, units and policies")
    parser.add_argument("--kubeconform", type=absolute, default="kubeconform")
    parser.add_argument("--schema-location", type=os.path.abspath, action="append", default=[], metavar="TEMPLATE")
    parser.add_argument("--crdlint", type=absolute, help="without it, the release build is made and used")
    parser.add_argument("--work", type=absolute, default=REPOSITORY / "target/benchmark", help="keeps the workloads")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    if (args.repository or args.suites) and not args.schema_location:
        parser.error("without --schema-location, kubeconform would download its schemas")
    needed = ["time", "git", *(["rg"] if args.suites else []), *(["kustomize"] if args.repository else [])]
    needed += ["kyverno"] if args.policies else []
    if missing := [program for program in needed if not shutil.which(program)]:
        sys.exit(f"install {' and '.join(missing)} first")
    if not args.crdlint:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=REPOSITORY, check=True)
        args.crdlint = REPOSITORY / "target/release/crdlint"
    if args.repository:
        repositories.report(args)
    if args.policies:
        report_policies(args)
    if args.growth:
        growth.report(args)
    if args.suites:
        loose_files.report(args)


if __name__ == "__main__":
    main()
