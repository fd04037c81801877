"""Generated trees and streams of plain manifests, beside kubeconform and ripgrep."""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from timing import Job, git, measure, run

RESOURCES = 50_000
CHANGED_FILES = 20
WORKER_COUNTS = (2, 4, 8, 16)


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


def make_workloads(suites: Path, folder: Path, resources: int) -> None:
    if not (folder / "crds").exists():
        script = Path(__file__).with_name("make_tree.py")
        options = [f"--resources={resources}", f"--suites={suites}"]
        subprocess.run([sys.executable, script, folder, *options], check=True, stdout=sys.stderr)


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


def report(args: argparse.Namespace) -> None:
    small, large, repository = (args.work / name for name in ("small", "large", "repository"))
    make_workloads(args.suites, small, RESOURCES)
    make_workloads(args.suites, large, RESOURCES * 10)
    make_repository(small / "tree", repository)
    compare_with_peer(args, small)
    compare_with_itself(args, small, large, repository)
