#!/usr/bin/env python3
"""Records what a real API server would store of each manifest in testdata/stored/objects.yaml.

A test holds the object that crdlint shows to a policy against these answers.
"""

from __future__ import annotations

import argparse
import json
import re
import sys
from pathlib import Path

import sources
from defaults import MINOR, collection, rows
from generate import ROOT
from mirror import EARLIER_PLUGINS

FOLDER = ROOT / "testdata/stored"
# These differ from one request to the next.
VOLATILE = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT[\d:]{8}Z")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, default=ROOT / "target/schema-sources")
    cache = parser.parse_args().cache.resolve()
    cache.mkdir(parents=True, exist_ok=True)
    paths = {(row[1], row[0]): collection(row[1], row[3], row[4]) for row in rows("kinds.txt")}
    answers = []
    with sources.running(MINOR, cache, {"disable-admission-plugins": EARLIER_PLUGINS}) as server:
        for manifest in (FOLDER / "objects.yaml").read_text().split("\n---\n"):
            head = dict(re.findall(r"^(apiVersion|kind): (\S+)", manifest, re.MULTILINE))
            path = paths[head["apiVersion"], head["kind"]]
            status, body = server.request("POST", f"{path}?dryRun=All", manifest)
            answer = json.loads(body)
            if status != 201:
                sys.exit(answer["message"])
            answer["metadata"]["managedFields"] = "…"
            answers.append(VOLATILE.sub("…", json.dumps(answer, ensure_ascii=False, sort_keys=True)))
    (FOLDER / "answers.jsonl").write_text("".join(f"{answer}\n" for answer in answers))


if __name__ == "__main__":
    main()
