#!/usr/bin/env python3
"""Records what admission makes of manifests, in a cluster that holds a file of policies.

    apiserver.py start STATE --feature-gates=MutatingAdmissionPolicy=true \\
        --runtime-config=admissionregistration.k8s.io/v1beta1=true    # for mutating policies only
    admit.py STATE SUITE MANIFEST_DIR... [--topic T]    # each manifest under each SUITE/policies/*.yaml
    admit.py STATE SUITE                                # the cases in SUITE/cases.jsonl, afresh

Installs SUITE/crds and writes SUITE/cases.jsonl. A case needs `id`, `topic`, `policies`,
`manifest` and, for an update, `old`, which is stored before the policies are. A namespace that the
policies do not list exists without labels. A manifest that is refused with no policies is left
out, unless a policy mutates. Under the topic `workload` the verdict is that of a Pod made from the
template. Kyverno's policies go to kyverno.py. Nothing else may use the server meanwhile.
"""

from __future__ import annotations

import argparse
import json
import secrets
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import kyverno
from record import dump, install, read_all
from score import load

from apiserver import Json, Server, documents, verdict

GROUP = "admissionregistration.k8s.io"
VALIDATING = f"{GROUP}/v1", "ValidatingAdmissionPolicy"
MUTATING = f"{GROUP}/v1beta1", "MutatingAdmissionPolicy"
PERMANENT = {"default", "kube-system", "kube-public", "kube-node-lease"}
ANSWER = {"verdict", "fields", "message", "warnings", "judge"}
SENTINEL = "admit-sentinel"


def namespace(name: str, **labels: str) -> Json:
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}}


def sentinel(kind: tuple[str, str], name: str, mark: str, spec: Json, binding: Json) -> list[Json]:
    """A policy and its binding, which match only a Lease that is labelled with the mark."""
    rule = {"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["leases"]}
    match = {"resourceRules": [rule], "objectSelector": {"matchLabels": {SENTINEL: mark}}}
    head = {"apiVersion": kind[0], "metadata": {"name": name}}
    return [{**head, "kind": kind[1], "spec": {"matchConstraints": match, **spec}},
            {**head, "kind": f"{kind[1]}Binding", "spec": {"policyName": name, "matchResources": match, **binding}}]


def pod_of(workload: Json) -> Json:
    spec = workload["spec"].get("jobTemplate", workload)["spec"]
    template = spec["template"]
    claims = [claim["metadata"]["name"] for claim in spec.get("volumeClaimTemplates") or []]
    volumes = [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claims]
    volumes += [volume for volume in template["spec"].get("volumes") or [] if volume["name"] not in claims]
    metadata = {k: v for k, v in (template.get("metadata") or {}).items() if k in ("labels", "annotations")}
    metadata |= {k: v for k, v in workload["metadata"].items() if k in ("name", "namespace")}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {**template["spec"], "volumes": volumes}}


class Cluster(Server):
    """Writes of one kind reach admission in order, so a sentinel written last vouches for the rest."""

    def __init__(self, state: Path) -> None:
        super().__init__(state)
        self.store(dump(namespace(SENTINEL, mark="none")))
        self.settle_policies()

    def settle_policies(self) -> None:
        mark = secrets.token_hex(4)
        echo = "object.metadata.annotations.mark + namespaceObject.metadata.labels.mark"
        objects = sentinel(VALIDATING, SENTINEL, mark,
                           {"validations": [{"expression": "false", "messageExpression": echo}]},
                           {"validationActions": ["Warn"]})
        mutating = self.request("GET", f"/apis/{MUTATING[0]}")[0] == 200
        if mutating:
            write = f"[JSONPatch{{op: 'add', path: '/metadata/annotations/mark', value: '{mark}'}}]"
            patch = {"patchType": "JSONPatch", "jsonPatch": {"expression": write}}
            objects += sentinel(MUTATING, SENTINEL, mark, {"reinvocationPolicy": "Never", "mutations": [patch]}, {})
        for obj in objects:
            self.store(dump(obj))
        self.probe = dump({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": {
            "name": SENTINEL, "namespace": SENTINEL, "labels": {SENTINEL: mark},
            "annotations": {"mark": "none" if mutating else mark}}})
        self.wait_for(mark)

    def settle_namespaces(self) -> None:
        mark = secrets.token_hex(4)
        self.store(dump(namespace(SENTINEL, mark=mark)))
        self.wait_for(mark)

    def wait_for(self, mark: str) -> None:
        for _ in range(600):
            reply = self.dry_run(self.probe)[1]
            if any(mark in warning for warning in self.warnings):
                return
            time.sleep(0.1)
        raise TimeoutError(f"the sentinel did not come into force: {reply.get('message')}")

    def keep_watching(self, param_kind: Json) -> None:
        """Once no policy takes ConfigMaps as parameters, the server reads stale ones until it restarts."""
        name = f"{SENTINEL}-{param_kind['kind'].lower()}"
        spec = {"paramKind": param_kind, "validations": [{"expression": "true"}]}
        binding = {"validationActions": ["Warn"], "paramRef": {"name": name, "parameterNotFoundAction": "Allow"}}
        for obj in sentinel(VALIDATING, name, "never", spec, binding):
            self.store(dump(obj))

    def drop_namespace(self, name: str) -> None:
        bare = dump(namespace(name))
        self.store(bare)
        if name not in PERMANENT:
            self.request("DELETE", f"/api/v1/namespaces/{name}")
            self.request("PUT", f"/api/v1/namespaces/{name}/finalize", bare)

    @contextmanager
    def holding(self, held: list[Json]) -> Iterator[None]:
        """Policies come last and go first, so that they never judge the other objects."""
        policies = [obj for obj in held if obj["apiVersion"].startswith(GROUP)]
        with ExitStack() as undo:
            undo.callback(self.settle_namespaces)
            for obj in (obj for obj in held if obj not in policies):
                stored = self.store(dump(obj))
                if obj["kind"] == "Namespace":
                    undo.callback(self.store, dump(namespace(obj["metadata"]["name"])))
                else:
                    undo.callback(self.remove, stored)
            self.settle_namespaces()
            undo.callback(self.settle_policies)
            for obj in policies:
                param_kind = obj.get("spec", {}).get("paramKind")
                if param_kind and "." not in param_kind["apiVersion"].replace(".k8s.io", ""):
                    self.keep_watching(param_kind)
                undo.callback(self.remove, self.store(dump(obj)))
            self.settle_policies()
            yield

    def answer(self, case: Json, stored: Json | None) -> Json:
        found = verdict(*self.dry_run(case["manifest"], stored))
        warnings = sorted(json.loads(text.split(" ", 2)[2])[:300] for text in self.warnings
                          if "AdmissionPolicy" in text or "PodSecurity" in text)
        if case["topic"] == "workload" and found["verdict"] == "accept":
            pod = dump(pod_of(documents(case["manifest"])[0]))
            found = verdict(*self.dry_run(pod)) | {"judge": "a Pod made from the template"}
        return found | ({"warnings": warnings} if warnings else {})

    def steady(self, asked: list[tuple[Json, Json | None]]) -> list[Json]:
        """Asks until two rounds agree: parameters and LimitRanges have no sentinel."""
        before: list[Json] = []
        for _ in range(20):
            now = [self.answer(case, stored) for case, stored in asked]
            loading = any("not yet synced" in found.get("message", "") for found in now)
            if not loading and [found["verdict"] for found in now] == [found["verdict"] for found in before]:
                return now
            before = now
            time.sleep(0.1)
        raise TimeoutError("the verdicts keep changing")

    def record(self, held: list[Json], cases: list[Json]) -> list[Json]:
        """The cases with their verdicts. No two of them may update the same object."""
        objects = held + [documents(case["manifest"])[0] for case in cases]
        names = {obj["metadata"].get("namespace") for obj in objects}
        names |= {obj["metadata"]["name"] for obj in held if obj["kind"] == "Namespace"}
        mutates = any(obj["kind"] == MUTATING[1] for obj in held)
        with ExitStack() as undo:
            for name in filter(None, names):
                with suppress(ValueError):
                    self.store(dump(namespace(name)))
                    undo.callback(self.drop_namespace, name)
            asked = []
            for case in cases:
                with suppress(LookupError, ValueError):
                    stored = self.store(case["old"]) if "old" in case else None
                    if stored:
                        undo.callback(self.remove, stored)
                    if self.answer(case, stored)["verdict"] == "accept" or mutates:
                        asked.append((case, stored))
            if any(map(kyverno.is_policy, held)):
                pairs = [(documents(case["manifest"])[0], self.dry_run(case["manifest"])[1]) for case, _ in asked]
                answers = kyverno.judge(held, pairs)
            else:
                with self.holding(held):
                    answers = self.steady(asked)
        return [case | found for (case, _), found in zip(asked, answers) if found]


def rounds(cases: list[Json]) -> dict[tuple[str, int], list[Json]]:
    """By policies: the creates, then the updates in rounds where no object comes twice."""
    groups = defaultdict(list)
    seen: Counter[tuple[str, str, str]] = Counter()
    for case in cases:
        obj = documents(case["manifest"])[0]
        key = case["policies"], obj["kind"], obj["metadata"].get("name")
        seen[key] += "old" in case
        question = {k: v for k, v in case.items() if k not in ANSWER}
        groups[case["policies"], seen[key] if "old" in case else 0].append(question)
    return groups


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("state", "suite"):
        parser.add_argument(name, type=Path)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--topic", default="as-published")
    args = parser.parse_args()
    cluster, files = Cluster(args.state), sorted((args.suite / "policies").glob("*.yaml"))
    if (args.suite / "crds").exists():
        install(cluster, args.suite / "crds")
    manifests = [dump(obj) for folder in args.folders for obj in read_all(folder)
                 if "apiVersion" in obj and "kind" in obj and isinstance(obj.get("metadata"), dict)]
    cases = [{"id": f"{file.stem}/{number}", "topic": args.topic, "policies": file.stem, "manifest": manifest}
             for file in files for number, manifest in enumerate(manifests)] if args.folders else load(args.suite)
    recorded: dict[str, Json] = {}
    for (name, _), batch in rounds(cases).items():
        try:
            answered = cluster.record(documents((args.suite / "policies" / f"{name}.yaml").read_text()), batch)
        except (LookupError, ValueError, TimeoutError) as error:
            sys.exit(f"policies/{name}.yaml: {error}")
        recorded |= {case["id"]: case for case in answered}
    kept = [recorded[case["id"]] for case in cases if case["id"] in recorded]
    (args.suite / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in kept))
    print(f"{len(kept)} cases, {sum(case['verdict'] == 'reject' for case in kept)} rejected, "
          f"{len(cases) - len(kept)} left out")


if __name__ == "__main__":
    main()
