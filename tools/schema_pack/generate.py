#!/usr/bin/env python3
"""Writes the embedded schemas of built-in kinds. docs/contributing.md describes the format."""

from __future__ import annotations

import argparse
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import sources
from model import Api, Field, Json, Release

ROOT = Path(__file__).resolve().parents[2]
TABLE = ROOT / "src/catalog/embedded/data"
HEADER = "# crdlint embedded schemas, version 2. Written by tools/schema_pack/generate.py.\n"
MINORS = range(19, 38)
# The first minor whose server publishes enums and defaults.
FIRST_WITH_ENUMS = 24

GroupKind = tuple[str, str]

# The path of a resource, and not of a subresource.
RESOURCE_PATH = re.compile(
    r"/(api|apis/[^/]+)/[^/]+(/namespaces/{namespace})?/(?P<plural>\w+)(/{name})?"
)
# Stands for the plural of a kind that is only sent to a subresource, such as Scale.
NO_PLURAL = "-"
# The scope and the plural of each kind that none of the servers has a path for.
UNSERVED = {
    ("lifecycle.k8s.io", "Eviction"): ("namespaced", "evictions"),
    ("lifecycle.k8s.io", "EvictionRequest"): ("namespaced", "evictionrequests"),
    ("resource.k8s.io", "PodScheduling"): ("namespaced", "podschedulings"),
    ("resource.k8s.io", "ResourcePoolStatusRequest"): ("cluster", "resourcepoolstatusrequests"),
    ("scheduling.k8s.io", "CompositePodGroup"): ("namespaced", "compositepodgroups"),
    ("scheduling.k8s.io", "PodGroup"): ("namespaced", "podgroups"),
    ("scheduling.k8s.io", "Workload"): ("namespaced", "workloads"),
    ("settings.k8s.io", "PodPreset"): ("namespaced", "podpresets"),
}
# Enum values that upstream added after the newest server: (type, field, first minor, values).
LATER_ENUM_VALUES = [
    ("DeviceTaint", "effect", 35, ("None",)),
    ("DeviceToleration", "effect", 35, ("None",)),
    ("StatefulSetUpdateStrategy", "type", 37, ("Recreate",)),
    ("Toleration", "operator", 35, ("Gt", "Lt")),
]


def kind_paths(paths: Json) -> Iterator[tuple[GroupKind, str]]:
    """Each path at which one object is read or written, with the object's kind."""
    for path, operations in paths.items():
        for operation in (operations.get(verb, {}) for verb in ("post", "put", "get")):
            gvk = operation.get("x-kubernetes-group-version-kind")
            if gvk and operation["x-kubernetes-action"] in ("post", "put", "get"):
                yield (gvk["group"], gvk["kind"]), path


def borrow_enums(releases: dict[int, Release]) -> None:
    """Gives each minor without enums and defaults those of the nearest one that has them."""
    lenders = [minor for minor in sources.SERVERS if minor >= FIRST_WITH_ENUMS]
    for minor in sorted(releases.keys() - lenders):
        lender = releases[min(lenders, key=lambda other: (abs(other - minor), -other))]
        for name, fields in releases[minor].types.items():
            for key in fields.keys() & lender.types.get(name, {}).keys():
                fields[key] = fields[key].completed_by(lender.types[name][key])


def add_later_enum_values(releases: dict[int, Release]) -> None:
    for type_name, key, since, values in LATER_ENUM_VALUES:
        for minor in range(since, MINORS.stop):
            for name, fields in releases[minor].types.items():
                if name.endswith(f".{type_name}") and (known := fields[key].enum):
                    fields[key] = replace(fields[key], enum=tuple(sorted({*known, *values})))


def spans(minors: Iterable[int]) -> Iterator[str]:
    """19, 20, 21, 25 is `19-21` and `25-25`."""
    for _, run in groupby(enumerate(sorted(minors)), lambda pair: pair[1] - pair[0]):
        numbers = [minor for _, minor in run]
        yield f"{numbers[0]}-{numbers[-1]}"


def kind_lines(
    releases: dict[int, Release], scopes: dict[GroupKind, str], plurals: dict[GroupKind, str]
) -> Iterator[str]:
    minors: dict[tuple[Api, str], list[int]] = defaultdict(list)
    for minor, release in releases.items():
        for api, name in release.kinds.items():
            minors[api, name].append(minor)
    for (api, name), present in minors.items():
        scope = scopes[api.group, api.kind]
        plural = plurals.get((api.group, api.kind), NO_PLURAL)
        for span in spans(present):
            yield f"{api.kind}\t{api.api_version}\t{span}\t{scope}\t{plural}\t{name}"


def field_lines(releases: dict[int, Release]) -> Iterator[str]:
    minors: dict[tuple[str, str, Field], list[int]] = defaultdict(list)
    for minor, release in releases.items():
        for name, fields in release.reachable().items():
            for key, field in fields.items():
                minors[name, key, field].append(minor)
    for (name, key, field), present in minors.items():
        details = [f"keys={','.join(field.keys)}"] if field.keys else []
        details += [f"merge-key={field.merge_key}"] if field.merge_key else []
        details += ["patch=merge"] if field.merges and not field.merge_key else []
        details += ["map=atomic"] if field.is_atomic else []
        details += [f"enum={','.join(field.enum)}"] if field.enum else []
        details += [f"default={field.default}"] if field.default else []
        if any("," in value or not value.isprintable() for value in field.enum):
            raise ValueError(f"{name}.{key} holds a separator of the table's format")
        for span in spans(present):
            yield "\t".join([name, key, span, field.shape, *details])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--cache",
        type=Path,
        default=ROOT / "target/schema-sources",
        help="where fetched sources are kept between runs",
    )
    cache = parser.parse_args().cache.resolve()
    cache.mkdir(parents=True, exist_ok=True)

    releases = {minor: Release() for minor in MINORS}
    scopes = {kind: scope for kind, (scope, _) in UNSERVED.items()}
    plurals = {kind: plural for kind, (_, plural) in UNSERVED.items()}
    for minor, release in releases.items():
        if minor in sources.SERVERS:
            dump = sources.served(minor, cache)
            release.add(dump["v2"]["definitions"])
            release.add(dump["v3"])
            for kind, path in kind_paths(dump["v2"]["paths"]):
                scopes[kind] = "namespaced" if "{namespace}" in path else "cluster"
                if resource := RESOURCE_PATH.fullmatch(path):
                    plurals[kind] = resource["plural"]
        release.add(sources.published(minor, cache))
    borrow_enums(releases)
    add_later_enum_values(releases)

    files = {
        "kinds.txt": kind_lines(releases, scopes, plurals),
        "fields.txt": field_lines(releases),
    }
    for name, lines in files.items():
        (TABLE / name).write_text(HEADER + "".join(f"{line}\n" for line in sorted(lines)))


if __name__ == "__main__":
    main()
