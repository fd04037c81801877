#!/usr/bin/env python3
"""Times crdlint beside kubeconform and ripgrep, and prints the tables of docs/performance.md.

    run.py --make-tree MAKE_TREE --kubeconform PROGRAM --schema-location TEMPLATE...

MAKE_TREE writes the workloads. Each TEMPLATE is a local -schema-location for kubeconform, and
together they must cover the built-in kinds and the workload's CRDs, already converted.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
RESOURCES = 50_000
CHANGED_FILES = 20
WORKER_COUNTS = (2, 4, 8, 16)
IDENTITY = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com")


@dataclass(frozen=True)
class Job:
    command: Sequence[str]
    folder: Path
    # A file that `cat` pipes in, or a text.
    stdin: Path | str = ""


@dataclass(frozen=True)
class Timing:
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        shown = f"{self.seconds:.2f} s" if self.seconds >= 1 else f"{self.seconds * 1000:.0f} ms"
        return f"{shown}, {self.mebibytes:.0f} MiB"


def run(job: Job) -> tuple[Timing, str]:
    """One run's wall time, peak memory and output."""
    feed = ["cat", str(job.stdin)] if isinstance(job.stdin, Path) else ["printf", "%s", job.stdin]
    # The peak that the kernel reports for a child is at least this process's own, so a small
    # program stands between them.
    command = ["time", "--format=\n%M", *job.command]
    with subprocess.Popen(feed, stdout=subprocess.PIPE) as feeder:
        start = time.perf_counter()
        done = subprocess.run(
            command, cwd=job.folder, stdin=feeder.stdout, capture_output=True, text=True, check=False
        )
        seconds = time.perf_counter() - start
    if done.returncode not in (0, 1):
        sys.exit(f"{' '.join(job.command)} failed: {done.stderr}")
    return Timing(seconds, int(done.stderr.split()[-1]) / 1024), done.stdout


def measure(rounds: int, *jobs: Job) -> list[Timing]:
    """Medians. The jobs take turns, so that a busy moment is shared among them."""
    runs = [[run(job)[0] for job in jobs] for _ in range(rounds)]
    return [
        Timing(statistics.median(one.seconds for one in own), max(one.mebibytes for one in own))
        for own in zip(*runs)
    ]


def require_valid(job: Job, at_least: int) -> None:
    """A fast run counts only if it checked everything and found it valid."""
    summary = json.loads(run(Job([*job.command, "--format=json"], job.folder, job.stdin))[1])["summary"]
    if summary["valid"] < at_least or summary["valid"] != summary["resources"] or summary["errors"]:
        sys.exit(f"{' '.join(job.command)}: expected {at_least} valid resources and no others, got {summary}")


def require_judged(output: str, resources: int) -> None:
    """kubeconform refuses a few valid resources. Many refusals mean that its schemas are missing."""
    valid = re.search(rf"Summary: {resources} resources? found .* Valid: (\d+),.* Skipped: 0", output)
    if not valid or int(valid[1]) < resources * 0.95:
        sys.exit(f"kubeconform did not check the workload: {output[-300:]}")


def git(folder: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *IDENTITY, *arguments], cwd=folder, capture_output=True, text=True, check=True)
    return done.stdout.strip()


def make_workloads(make_tree: Path, folder: Path, resources: int) -> None:
    if not (folder / "crds").exists():
        subprocess.run([sys.executable, make_tree, folder, f"--resources={resources}"], check=True, stdout=sys.stderr)


def make_repository(tree: Path, folder: Path) -> None:
    """A packed repository of the tree, whose last commit changes a few files."""
    if folder.exists():
        return
    shutil.copytree(tree, folder)
    git(folder, "init", "--quiet")
    git(folder, "config", "gc.auto", "0")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message=tree")
    files = sorted(folder.rglob("*.yaml"))
    plain = [file for file in files[:: len(files) // (CHANGED_FILES * 10)] if "annotations" not in file.read_text()]
    for file in plain[:: len(plain) // CHANGED_FILES][:CHANGED_FILES]:
        file.write_text(file.read_text().replace("\nmetadata:\n", "\nmetadata:\n  annotations:\n    changed: today\n"))
    git(folder, "commit", "--quiet", "--all", "--message=change")
    git(folder, "gc", "--quiet")


def compare_with_peer(args: argparse.Namespace, folder: Path) -> None:
    ours = [str(args.crdlint), "--crds=crds", "--kubernetes-version=1.34", "--no-config"]
    peer = [str(args.kubeconform), "-strict", "-summary", *(f"-schema-location={place}" for place in args.schema_location)]
    workloads: list[tuple[str, str, Path | str, int]] = [
        ("`tree`", "tree", "", RESOURCES),
        ("`stream.yaml`", "stream.yaml", "", RESOURCES),
        ("`stream.yaml` through a pipe", "-", folder / "stream.yaml", RESOURCES),
        ("`one.yaml`", "one.yaml", "", 1),
    ]
    for _, path, stdin, resources in workloads:
        require_valid(Job([*ours, path], folder, stdin), resources)
    require_judged(run(Job([*peer, "one.yaml"], folder))[1], 1)
    trials = {count: run(Job([*peer, f"-n={count}", "tree"], folder)) for count in WORKER_COUNTS}
    workers = min(trials, key=lambda count: trials[count][0].seconds)
    require_judged(trials[workers][1], RESOURCES)
    print(f"kubeconform -n={workers}: {trials[workers][1].splitlines()[-1]}\n")

    print("| Workload | crdlint | kubeconform | Times its speed | `rg -c` |\n|---|---|---|---|---|")
    for name, path, stdin, resources in workloads:
        commands = (ours, [*peer, f"-n={workers}"], ["rg", "-c", "^kind:"])
        rounds = args.rounds if resources > 1 else args.rounds * 20
        own, other, floor = measure(rounds, *(Job([*command, path], folder, stdin) for command in commands))
        print(f"| {name} | {own} | {other} | {other.seconds / own.seconds:.1f} | {floor} |", flush=True)


def compare_with_itself(args: argparse.Namespace, small: Path, large: Path, repository: Path) -> None:
    flags = [f"--crds={small / 'crds'}", "--kubernetes-version=1.34", "--no-config"]
    ours = [str(args.crdlint), *flags]
    commits = git(repository, "rev-parse", "HEAD", "HEAD~").split()
    pushed = f"refs/heads/main {commits[0]} refs/heads/main {commits[1]}\n"
    plain = Job([*ours, "."], repository)
    comparisons = [
        ("`tree` ten times as large", Job([*ours, "tree"], large), Job([*ours, "tree"], small), RESOURCES * 10),
        (f"`--base`, {CHANGED_FILES} changed files", Job([*ours, ".", "--base=HEAD~"], repository), plain, RESOURCES),
        (f"`pre-push`, {CHANGED_FILES} changed files", Job([ours[0], "pre-push", "origin", *flags], repository, pushed), plain, CHANGED_FILES),
    ]
    print("\n| Workload | crdlint | A plain run of `tree` | Times its time |\n|---|---|---|---|")
    for name, job, yardstick, resources in comparisons:
        require_valid(job, resources)
        own, other = measure(args.rounds, job, yardstick)
        print(f"| {name} | {own} | {other} | {own.seconds / other.seconds:.2f} |", flush=True)


def main() -> None:
    def absolute(text: str) -> Path:
        return Path(shutil.which(text) or text).resolve()

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--make-tree", type=absolute, required=True)
    parser.add_argument("--kubeconform", type=absolute, required=True)
    parser.add_argument("--schema-location", type=os.path.abspath, action="append", required=True)
    parser.add_argument("--crdlint", type=absolute, help="without it, the release build is made and used")
    parser.add_argument("--work", type=absolute, default=REPOSITORY / "target/benchmark", help="keeps the workloads")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    if missing := [program for program in ("time", "rg", "git") if not shutil.which(program)]:
        sys.exit(f"install {' and '.join(missing)} first (GNU time, ripgrep, git)")
    if not args.crdlint:
        subprocess.run(["cargo", "build", "--release", "--locked"], cwd=REPOSITORY, check=True)
        args.crdlint = REPOSITORY / "target/release/crdlint"
    small, large, repository = (args.work / name for name in ("small", "large", "repository"))
    make_workloads(args.make_tree, small, RESOURCES)
    make_workloads(args.make_tree, large, RESOURCES * 10)
    make_repository(small / "tree", repository)
    compare_with_peer(args, small)
    compare_with_itself(args, small, large, repository)


if __name__ == "__main__":
    main()
