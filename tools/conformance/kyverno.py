"""The kyverno CLI's verdicts, for admit.py. Needs `kyverno` on PATH, and `unshare`.

The CLI reads a manifest as written, but in a cluster Kyverno is handed the object with the
server's defaults. Both are judged, and there is a verdict only where they agree.
"""

from __future__ import annotations

import json
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from record import dump

from apiserver import Json


def is_policy(obj: Json) -> bool:
    return "kyverno.io/" in obj["apiVersion"]


def run(*args: str, folder: str | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["unshare", "-n", "kyverno", *args], cwd=folder, capture_output=True, text=True, check=False)


@cache
def version() -> str:
    return run("version").stdout.split()[1].lstrip("v")


def apply(held: list[Json], objects: list[Json]) -> list[list[Json]]:
    """Each object's results, from one call. A made-up uid tells objects of one name apart."""
    namespaces = [obj for obj in held if obj["kind"] == "Namespace"]
    labels = [{"name": obj["metadata"]["name"], "labels": obj["metadata"].get("labels", {})} for obj in namespaces]
    files = {
        "policies": [obj for obj in held if is_policy(obj)],
        "objects": [{**obj, "metadata": {**obj["metadata"], "uid": f"case-{n}"}} for n, obj in enumerate(objects)],
        "values": [{"apiVersion": "cli.kyverno.io/v1alpha1", "kind": "Values", "metadata": {"name": "values"},
                    "namespaceSelector": labels, "namespaces": namespaces}],
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, docs in files.items():
            Path(folder, f"{name}.yaml").write_text("---\n".join(map(dump, docs)))
        done = run("apply", "policies.yaml", "--resource=objects.yaml", "--values-file=values.yaml",
                   "--continue-on-fail", "--policy-report", "--output-format=json", folder=folder)
    reports = [json.loads(line) for line in done.stdout.splitlines() if line.startswith('{"kind"')]
    if not reports:
        raise ValueError(f"kyverno gives no report: {(done.stdout + done.stderr)[-300:]}")
    found: list[list[Json]] = [[] for _ in objects]
    for result in (result for report in reports for result in report.get("results") or []):
        found[int(result["resources"][0]["uid"].removeprefix("case-"))].append(result)
    return found


def answer(results: list[Json]) -> Json:
    """Empty where a rule could not be evaluated."""
    failures = sorted(f"{result.get('rule', result['policy'])}: {result.get('message', '')}"
                      for result in results if result["result"] == "fail")
    if failures:
        return {"verdict": "reject", "fields": [], "message": "; ".join(failures)[:400]}
    return {} if any(result["result"] == "error" for result in results) else {"verdict": "accept"}


def judge(held: list[Json], pairs: list[tuple[Json, Json]]) -> list[Json]:
    """The verdict, or an empty one, on each pair of an object as written and as defaulted."""
    answers = [answer(results) for results in apply(held, [obj for pair in pairs for obj in pair])]
    return [written | {"judge": f"kyverno CLI {version()}"}
            if written and written["verdict"] == defaulted.get("verdict") else {}
            for written, defaulted in zip(answers[::2], answers[1::2])]
