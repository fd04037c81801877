#!/usr/bin/env python3
"""Writes the embedded schemas of built-in kinds. docs/schemas.md describes the format."""

from __future__ import annotations

import argparse
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import sources
from model import Api, Field, Json, Release

ROOT = Path(__file__).resolve().parents[2]
PACK = ROOT / "src/catalog/embedded/data"
HEADER = "# crdlint schema pack, version 1. Written by tools/schema_pack/generate.py.\n"
MINORS = range(19, 38)
# The first minor whose server publishes enums and defaults.
FIRST_WITH_ENUMS = 24

# The scope of each kind that none of the servers has a path for.
UNSERVED_SCOPES = {
    ("lifecycle.k8s.io", "Eviction"): "namespaced",
    ("lifecycle.k8s.io", "EvictionRequest"): "namespaced",
    ("resource.k8s.io", "PodScheduling"): "namespaced",
    ("resource.k8s.io", "ResourcePoolStatusRequest"): "cluster",
    ("scheduling.k8s.io", "CompositePodGroup"): "namespaced",
    ("scheduling.k8s.io", "PodGroup"): "namespaced",
    ("scheduling.k8s.io", "Workload"): "namespaced",
    ("settings.k8s.io", "PodPreset"): "namespaced",
}
# Enum values that upstream added after the newest server: (type, field, first minor, values).
LATER_ENUM_VALUES = [
    ("DeviceTaint", "effect", 35, ("None",)),
    ("DeviceToleration", "effect", 35, ("None",)),
    ("StatefulSetUpdateStrategy", "type", 37, ("Recreate",)),
    ("Toleration", "operator", 35, ("Gt", "Lt")),
]


def read_scopes(paths: Json) -> Iterator[tuple[tuple[str, str], str]]:
    for path, operations in paths.items():
        for operation in (operations.get(verb, {}) for verb in ("post", "put", "get")):
            gvk = operation.get("x-kubernetes-group-version-kind")
            if gvk and operation["x-kubernetes-action"] in ("post", "put", "get"):
                scope = "namespaced" if "{namespace}" in path else "cluster"
                yield (gvk["group"], gvk["kind"]), scope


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


def kind_lines(releases: dict[int, Release], scopes: dict[tuple[str, str], str]) -> Iterator[str]:
    minors: dict[tuple[Api, str], list[int]] = defaultdict(list)
    for minor, release in releases.items():
        for api, name in release.kinds.items():
            minors[api, name].append(minor)
    for (api, name), present in minors.items():
        for span in spans(present):
            yield "\t".join([api.kind, api.api_version, span, scopes[api.group, api.kind], name])


def field_lines(releases: dict[int, Release]) -> Iterator[str]:
    minors: dict[tuple[str, str, Field], list[int]] = defaultdict(list)
    for minor, release in releases.items():
        for name, fields in release.reachable().items():
            for key, field in fields.items():
                minors[name, key, field].append(minor)
    for (name, key, field), present in minors.items():
        details = [f"keys={','.join(field.keys)}"] if field.keys else []
        details += [f"enum={','.join(field.enum)}"] if field.enum else []
        details += [f"default={field.default}"] if field.default else []
        if any("," in value or not value.isprintable() for value in field.enum):
            raise ValueError(f"{name}.{key} holds a separator of the pack's format")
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
    scopes = dict(UNSERVED_SCOPES)
    for minor, release in releases.items():
        if minor in sources.SERVERS:
            dump = sources.served(minor, cache)
            release.add(dump["v2"]["definitions"])
            release.add(dump["v3"])
            scopes.update(read_scopes(dump["v2"]["paths"]))
        release.add(sources.published(minor, cache))
    borrow_enums(releases)
    add_later_enum_values(releases)

    files = {"kinds.txt": kind_lines(releases, scopes), "fields.txt": field_lines(releases)}
    for name, lines in files.items():
        (PACK / name).write_text(HEADER + "".join(f"{line}\n" for line in sorted(lines)))


if __name__ == "__main__":
    main()
