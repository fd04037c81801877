"""Runs programs in turn, and takes their wall time and peak memory."""

from __future__ import annotations

import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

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


def git(folder: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *IDENTITY, *arguments], cwd=folder, capture_output=True, text=True, check=True)
    return done.stdout.strip()
