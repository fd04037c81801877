"""Reduces OpenAPI definitions to the structure that the table keeps."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from typing import Any

Json = dict[str, Any]

# Go types that decode themselves, whatever their published schema says.
SCALARS = {
    "Quantity": "quantity",
    "IntOrString": "int-or-string",
    "Time": "time",
    "MicroTime": "micro-time",
    "RawExtension": "any",
    "FieldsV1": "any",
    "JSON": "any",
    "JSONSchemaPropsOrStringArray": "any",
}
# Go types that hold a schema or something else.
UNIONS = {
    "JSONSchemaPropsOrArray": "JSONSchemaProps|array",
    "JSONSchemaPropsOrBool": "JSONSchemaProps|boolean",
}
# The server refuses these keywords in a CRD whatever they hold, so what they hold is not judged.
REFUSED_KEYWORDS = {"additionalItems": "any", "definitions": "{}any", "patternProperties": "{}any"}
LIST_OR_MAP = "[]{}"
MAP_TYPE = "x-kubernetes-map-type"


@dataclass(frozen=True)
class Field:
    # A scalar or a type's name, after `[]` for each list and `{}` for each map around it.
    shape: str
    keys: tuple[str, ...] = ()
    # Whether a strategic merge patch merges this list, and by which key of its items.
    merges: bool = False
    merge_key: str | None = None
    # Whether server-side apply replaces the map or the struct, or each one in the list, as a whole.
    is_atomic: bool = False
    enum: tuple[str, ...] = ()
    default: str | None = None

    @property
    def leaf(self) -> str:
        return self.shape.lstrip(LIST_OR_MAP).partition("|")[0]

    def completed_by(self, other: Field) -> Field:
        """Takes the enum and default that this field lacks."""
        if self.shape != other.shape:
            return self
        return replace(self, enum=self.enum or other.enum, default=self.default or other.default)


@dataclass(frozen=True, order=True)
class Api:
    kind: str
    group: str
    version: str

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}".lstrip("/")


@dataclass
class Release:
    """The kinds of one minor with their types' names, and the fields of those types."""

    kinds: dict[Api, str] = field(default_factory=dict)
    types: dict[str, dict[str, Field]] = field(default_factory=dict)

    def add(self, definitions: Json) -> None:
        """Adds a source. Where two differ, the earlier holds."""
        atomic = {_short(name) for name, it in definitions.items() if it.get(MAP_TYPE) == "atomic"}
        for name, definition in definitions.items():
            fields = self.types.setdefault(_short(name), {})
            for key, schema in definition.get("properties", {}).items():
                found = _field(key, schema)
                if found.leaf in atomic or schema.get(MAP_TYPE) == "atomic":
                    found = replace(found, is_atomic=True)
                if name.endswith(".JSONSchemaProps") and key in REFUSED_KEYWORDS:
                    found = Field(REFUSED_KEYWORDS[key])
                fields[key] = fields[key].completed_by(found) if key in fields else found
            if "metadata" in fields and fields["metadata"].shape == "meta.v1.ObjectMeta":
                for gvk in definition.get("x-kubernetes-group-version-kind", []):
                    self.kinds[Api(gvk["kind"], gvk["group"], gvk["version"])] = _short(name)

    def reachable(self) -> dict[str, dict[str, Field]]:
        """The types that some kind holds. A type within itself is marked with `^`."""
        found: dict[str, dict[str, Field]] = {}

        def visit(name: str, within: tuple[str, ...]) -> None:
            if name in found or "." not in name:
                return
            found[name] = {}
            for key, held in sorted(self.types[name].items()):
                if held.leaf in (*within, name):
                    marked = held.shape.replace(held.leaf, f"^{held.leaf}")
                    found[name][key] = replace(held, shape=marked)
                else:
                    found[name][key] = held
                    visit(held.leaf, (*within, name))

        for _, name in sorted(self.kinds.items()):
            visit(name, ())
        return found


def _short(name: str) -> str:
    """`io.k8s.api.core.v1.Pod` is `core.v1.Pod`."""
    return ".".join(name.rsplit("/", 1)[-1].split(".")[-3:])


def _field(key: str, schema: Json) -> Field:
    # `kubernetes-validate` adds enums to these two, and OpenAPI v3 gives zero values as defaults.
    enum = () if key in ("apiVersion", "kind") else schema.get("items", schema).get("enum", ())
    default = schema.get("default")
    shape = _shape(schema)
    merges = shape.startswith("[]") and "merge" in schema.get("x-kubernetes-patch-strategy", "")
    return Field(
        shape=shape,
        keys=tuple(schema.get("x-kubernetes-list-map-keys", ())),
        merges=merges,
        merge_key=schema.get("x-kubernetes-patch-merge-key") if merges else None,
        enum=tuple(sorted(set(enum))),
        default=json.dumps(default, separators=(",", ":"), sort_keys=True) if default else None,
    )


def _shape(schema: Json) -> str:
    if "allOf" in schema:
        return _shape(schema["allOf"][0])
    if "$ref" in schema:
        name = _short(schema["$ref"])
        package, _, last = name.rpartition(".")
        return SCALARS.get(last, f"{package}.{UNIONS.get(last, last)}")
    types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    (declared,) = (name for name in types if name != "null")
    match declared, schema.get("format"):
        case "array", _:
            return "[]" + _shape(schema["items"])
        case "object", _:
            return "{}" + _shape(schema["additionalProperties"])
        case "string", "byte":
            return "bytes"
        case "integer", "int32":
            return "int32"
        case "integer", _:
            return "int64"
        case _:
            return str(declared)
