"""Real repositories: beside `kustomize build | kubeconform`, and in an editor, a watch and the hook."""

from __future__ import annotations

import argparse
import os
import re
import shlex
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from timing import Job, git, measure, run

NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
ENTRY = re.compile(r"""^\s*-\s+["']?([^\s"'#:]+)["']?\s*(?:#.*)?$""", re.MULTILINE)
EDIT = "\n# edited\n"


def roots(checkout: Path) -> list[str]:
    """The folders of the kustomizations that are no component, and that no other one lists."""
    texts = {file.parent: file.read_text(errors="replace") for name in NAMES for file in checkout.rglob(name)}
    listed = {os.path.normpath(folder / entry) for folder, text in texts.items() for entry in ENTRY.findall(text)}
    return sorted(str(it) for it, text in texts.items() if str(it) not in listed and "kind: Component" not in text)


def pipeline(args: argparse.Namespace, checkout: Path) -> Job:
    """Two roots at a time. git may fetch nothing, so a root with a remote base fails early."""
    places = [f"-schema-location={place}" for place in args.schema_location]
    check = shlex.join([str(args.kubeconform), "-strict", "-ignore-missing-schemas", *places])
    one = f'kustomize build "$0" | {check}; exit 0'
    command = ["env", "GIT_ALLOW_PROTOCOL=", "xargs", "-d\\n", "-n1", "-P2", "sh", "-c", one]
    listing = args.work / f"{checkout.name}.roots"
    listing.write_text("\n".join(roots(checkout)))
    return Job(command, checkout, listing)


def save_to_report(args: argparse.Namespace, checkout: Path) -> float:
    file, seconds = checkout / args.edit, []
    command = [args.crdlint, "--watch", "."]
    with subprocess.Popen(command, cwd=checkout, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as watch:
        assert watch.stderr
        reports = (line for line in watch.stderr if line.startswith("crdlint: watching"))
        next(reports)
        for _ in range(args.rounds):
            time.sleep(0.5)
            start = time.perf_counter()
            file.write_text(file.read_text() + EDIT)
            next(reports)
            seconds.append(time.perf_counter() - start)
        watch.kill()
    return statistics.median(seconds)


def report_one_file(args: argparse.Namespace) -> None:
    copy = args.work / "edited"
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(args.repository[0], copy, symlinks=True)
    (copy / args.edit).write_text((copy / args.edit).read_text() + EDIT)
    git(copy, "commit", "--quiet", "--all", "--message=edit")
    new, old = git(copy, "rev-parse", "HEAD", "HEAD~").split()
    ours = str(args.crdlint)
    full, editor, hook = measure(
        args.rounds,
        Job([ours, "."], copy),
        Job([ours, "-", f"--stdin-filename={args.edit}"], copy, copy / args.edit),
        Job([ours, "pre-push", "origin"], copy, f"refs/heads/main {new} refs/heads/main {old}\n"),
    )
    watch = save_to_report(args, copy)
    print(f"\n| One file of {args.repository[0].name} | Time | Share of a full run |\n|---|---|---|")
    for name, seconds in (("An unsaved buffer", editor.seconds), ("The hook", hook.seconds), ("`--watch`", watch)):
        print(f"| {name} | {seconds * 1000:.0f} ms | {seconds / full.seconds:.2f} |", flush=True)


def report(args: argparse.Namespace) -> None:
    args.work.mkdir(parents=True, exist_ok=True)
    print("| Repository | Roots | crdlint | The pipeline | Times its speed |\n|---|---|---|---|---|")
    for checkout in args.repository:
        # The pipeline takes long enough to need no second run.
        (own,), (other, _) = measure(args.rounds, Job([str(args.crdlint), "."], checkout)), run(pipeline(args, checkout))
        count, ratio = len(roots(checkout)), other.seconds / own.seconds
        print(f"| {checkout.name} | {count} | {own} | {other.seconds:.1f} s | {ratio:.0f} |", flush=True)
    if args.edit:
        report_one_file(args)
