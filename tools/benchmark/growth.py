"""Ten times as much of one thing, to show that time grows no faster than the repository."""

from __future__ import annotations

import argparse
import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from timing import Job, measure, run

Files = dict[str, str]
SMALL = 200


def deployment(name: str) -> str:
    return f"""apiVersion: apps/v1
kind: Deployment
metadata: {{name: {name}, namespace: shop}}
spec:
  selector: {{matchLabels: {{app: {name}}}}}
  template:
    metadata: {{labels: {{app: {name}}}}}
    spec: {{containers: [{{name: web, image: "web:1"}}]}}
"""


def deployments(count: int) -> str:
    return "---\n".join(deployment(f"web-{number}") for number in range(count))


def overlays(count: int) -> Files:
    files = {f"o{n}/kustomization.yaml": f"resources: [../base]\nnamePrefix: o{n}-\n" for n in range(count)}
    return {**files, "base/kustomization.yaml": "resources: [web.yaml]\n", "base/web.yaml": deployments(10)}


def patches(count: int) -> Files:
    patch = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web-{}, namespace: shop}}\nspec: {{replicas: 2}}\n"
    entries = "".join(f"  - path: p{n}.yaml\n" for n in range(count))
    files = {f"p{n}.yaml": patch.format(n) for n in range(count)}
    return {**files, "kustomization.yaml": f"resources: [web.yaml]\npatches:\n{entries}", "web.yaml": deployments(count)}


def units(count: int) -> Files:
    unit = """apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {{name: u{0}, namespace: flux-system}}
spec: {{path: ./apps/u{0}, sourceRef: {{kind: GitRepository, name: flux-system}}}}
"""
    files = {f"cluster/u{n}.yaml": unit.format(n) for n in range(count)}
    return {**files, **{f"apps/u{n}/web.yaml": deployment(f"web-{n}") for n in range(count)}}


def policies(count: int) -> Files:
    policy = """apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{name: p{0}}}
spec:
  matchConstraints:
    resourceRules: [{{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}}]
  validations: [{{expression: "object.spec.replicas <= {0} + 1"}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{name: p{0}}}
spec: {{policyName: p{0}, validationActions: [Deny]}}
"""
    return {"policies.yaml": "---\n".join(policy.format(n) for n in range(count)), "web.yaml": deployments(100)}


def job(args: argparse.Namespace, make: Callable[[int], Files], count: int) -> Job:
    folder: Path = args.work / f"{make.__name__}-{count}"
    shutil.rmtree(folder, ignore_errors=True)
    for name, text in make(count).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    summary = json.loads(run(Job([str(args.crdlint), "--format=json", "."], folder))[1])["summary"]
    if summary["errors"] or not summary["valid"]:
        sys.exit(f"{folder} should be valid, but gives {summary}")
    return Job([str(args.crdlint), "."], folder)


def report(args: argparse.Namespace) -> None:
    print(f"\n| Workload | {SMALL} | {SMALL * 10:,} | Times its time |\n|---|---|---|---|")
    for make in (overlays, patches, units, policies):
        small, large = measure(args.rounds, job(args, make, SMALL), job(args, make, SMALL * 10))
        print(f"| {make.__name__.capitalize()} | {small} | {large} | {large.seconds / small.seconds:.1f} |", flush=True)
