#!/usr/bin/env python3
"""Writes what the API server makes of each built-in field that is unset or zero.

No schema says so: it follows from the Go types and the defaulting functions. So each type is sent
to a real server, empty and with one field set, in the places where it occurs. Run it after
generate.py, whose table it reads. docs/contributing.md describes the format.
"""

from __future__ import annotations

import argparse
import json
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mirror
import sources
from generate import NO_PLURAL, ROOT, TABLE
from model import Field, Json

HEADER = "# crdlint embedded defaults, version 1. Written by tools/schema_pack/defaults.py.\n"
MINOR = max(sources.SERVERS)
ABSENT = object()
# For each scalar, its zero value and another.
SAMPLES: dict[str, tuple[Any, Any]] = {
    "string": ("", "x"),
    "bytes": ("", "eA=="),
    "boolean": (False, True),
    "int32": (0, 7),
    "int64": (0, 7),
    "number": (0, 7),
    "int-or-string": (0, 7),
    "quantity": ("0", "7"),
    "time": (None, "2020-01-01T00:00:00Z"),
    "micro-time": (None, "2020-01-01T00:00:00.000000Z"),
    "any": ({}, {"x": "x"}),
}

Types = dict[str, dict[str, Field]]


@dataclass(frozen=True)
class Place:
    """Where a type occurs in a kind. A step is a key, `[]` for an item or `{}` for a map's value."""

    api_version: str
    kind: str
    collection: str
    steps: tuple[str, ...] = ()

    def below(self, key: str, shape: str) -> Place:
        brackets = shape[: len(shape) - len(shape.lstrip("[]{}"))]
        wrappers = [brackets[at : at + 2] for at in range(0, len(brackets), 2)]
        return Place(self.api_version, self.kind, self.collection, (*self.steps, key, *wrappers))

    def ask(self, server: mirror.Mirror, value: Json) -> Json | None:
        """What becomes of a value in this place."""
        sent: Any = value
        for step in reversed(self.steps):
            sent = [sent] if step == "[]" else {"x" if step == "{}" else step: sent}
        head = {"apiVersion": self.api_version, "kind": self.kind}
        seen: Any = server.show(self.collection, {**sent, **head})
        try:
            for step in self.steps:
                seen = seen[{"[]": 0, "{}": "x"}.get(step, step)]
        except (LookupError, TypeError):
            return None
        return seen if isinstance(seen, dict) else None


def rows(name: str) -> Iterator[list[str]]:
    """The rows of a table that hold in the newest server's release."""
    for line in (TABLE / name).read_text().splitlines()[1:]:
        row = line.split("\t")
        first, last = map(int, row[2].split("-"))
        if first <= MINOR <= last:
            yield row


def read_types() -> Types:
    types: Types = defaultdict(dict)
    for name, key, _, shape, *details in rows("fields.txt"):
        enum = next((it[5:].split(",") for it in details if it.startswith("enum=")), [])
        types[name][key] = Field(shape.replace("^", ""), enum=tuple(enum))
    return types


def collection(api_version: str, scope: str, plural: str) -> str:
    root = f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
    return f"{root}/namespaces/default/{plural}" if scope == "namespaced" else f"{root}/{plural}"


def find_places(types: Types) -> dict[str, list[Place]]:
    """For each type, the shortest way to each field of each kind that holds it."""
    places = defaultdict(list)
    for kind, api_version, _, scope, plural, name in rows("kinds.txt"):
        if plural == NO_PLURAL:
            continue
        start = Place(api_version, kind, collection(api_version, scope, plural))
        pending, seen = deque([(name, start)]), set()
        while pending:
            name, place = pending.popleft()
            places[name].append(place)
            if name in seen:
                continue
            seen.add(name)
            for key, field in types[name].items():
                # The server writes to an object's own metadata.
                if "." in field.leaf and (place.steps or key != "metadata"):
                    pending.append((field.leaf, place.below(key, field.shape)))
    return places


def samples(shape: str) -> tuple[Any, Any]:
    if shape.startswith("[]"):
        return [], [samples(shape[2:])[1]]
    if shape.startswith("{}"):
        return {}, {"x": samples(shape[2:])[1]}
    return SAMPLES.get(shape, ({}, {}))


def common(values: list[Any]) -> Any:
    """What all the values agree on."""
    if all(isinstance(value, dict) for value in values):
        parts = {key: common([value.get(key, ABSENT) for value in values]) for key in values[0]}
        return {key: part for key, part in parts.items() if part is not ABSENT}
    return values[0] if all(value == values[0] for value in values) else ABSENT


def lines_of_type(
    server: mirror.Mirror, name: str, fields: dict[str, Field], places: list[Place]
) -> Iterator[str]:
    answered = [(place, seen) for place in places if (seen := place.ask(server, {})) is not None]
    if not answered:
        return
    place = answered[0][0]
    is_root = not place.steps
    keys = [key for key in fields if not is_root or key not in ("apiVersion", "kind", "metadata")]
    unset = {key: [seen.get(key, ABSENT) for _, seen in answered] for key in keys}
    for key in keys:
        other = samples(fields[key].shape)[1]
        for value in (fields[key].enum if other == "x" else ()) or (other,):
            seen = place.ask(server, {key: value})
            for sibling in keys:
                if seen is not None and sibling != key:
                    unset[sibling].append(seen.get(sibling, ABSENT))
    for key in keys:
        zero = samples(fields[key].shape)[0]
        seen = (place.ask(server, {key: zero}) or {}).get(key, ABSENT)
        is_struct = "." in fields[key].shape and fields[key].shape[0] not in "[{"
        is_kept = isinstance(seen, dict) if is_struct else zero is not None and seen == zero
        default = common(unset[key])
        row = [name, key, "kept" if is_kept else "unset"]
        if default is not ABSENT:
            row.append(json.dumps(default, separators=(",", ":"), sort_keys=True))
        elif any(value is not ABSENT for value in unset[key]):
            row.append("varies")
        yield "\t".join(row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, default=ROOT / "target/schema-sources")
    cache = parser.parse_args().cache.resolve()
    cache.mkdir(parents=True, exist_ok=True)
    types = read_types()
    with mirror.running(MINOR, cache) as server:
        lines = [
            line
            for name, places in find_places(types).items()
            for line in lines_of_type(server, name, types[name], places)
        ]
    (TABLE / "defaults.txt").write_text(HEADER + "".join(f"{line}\n" for line in sorted(lines)))


if __name__ == "__main__":
    main()
