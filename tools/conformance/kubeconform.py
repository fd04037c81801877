#!/usr/bin/env python3
"""Lets the conformance scorer run kubeconform as if it were crdlint.

KUBECONFORM names the program. SCHEMA_LOCATIONS holds its local -schema-location templates,
separated as PATH is. kubeconform has no updates, so it judges each new object alone.
"""

import json
import os
import subprocess
import sys


def main() -> None:
    places = os.environ["SCHEMA_LOCATIONS"].split(os.pathsep)
    locations = [f"-schema-location={os.path.abspath(place)}" for place in places]
    command = [os.environ["KUBECONFORM"], "-strict", "-output=json", *locations, sys.argv[1]]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    refused = json.loads(done.stdout)["resources"] or []
    findings = [{"file": one["filename"], "severity": "error", "message": one["msg"]} for one in refused]
    json.dump({"findings": findings}, sys.stdout)


if __name__ == "__main__":
    main()
