"""Reduces OpenAPI definitions to the structure that the pack keeps."""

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
    "JSONSchemaPropsOrArray": "any",
    "JSONSchemaPropsOrBool": "any",
    "JSONSchemaPropsOrStringArray": "any",
}
LIST_OR_MAP = "[]{}"


@dataclass(frozen=True)
class Field:
    # A scalar or a type's name, after `[]` for each list and `{}` for each map around it.
    shape: str
    keys: tuple[str, ...] = ()
    enum: tuple[str, ...] = ()
    default: str | None = None

    @property
    def leaf(self) -> str:
        return self.shape.lstrip(LIST_OR_MAP)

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
        for name, definition in definitions.items():
            fields = self.types.setdefault(_short(name), {})
            for key, schema in definition.get("properties", {}).items():
                found = _field(key, schema)
                fields[key] = fields[key].completed_by(found) if key in fields else found
            if "metadata" in fields and fields["metadata"].shape == "meta.v1.ObjectMeta":
                for gvk in definition.get("x-kubernetes-group-version-kind", []):
                    self.kinds[Api(gvk["kind"], gvk["group"], gvk["version"])] = _short(name)

    def reachable(self) -> dict[str, dict[str, Field]]:
        """The types that some kind holds. A type within itself is free-form, so none is cyclic."""
        found: dict[str, dict[str, Field]] = {}

        def visit(name: str, within: tuple[str, ...]) -> None:
            if name in found or "." not in name:
                return
            found[name] = {}
            for key, held in sorted(self.types[name].items()):
                if held.leaf in (*within, name):
                    held = replace(held, shape=held.shape.removesuffix(held.leaf) + "any")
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
    return Field(
        shape=_shape(schema),
        keys=tuple(schema.get("x-kubernetes-list-map-keys", ())),
        enum=tuple(sorted(set(enum))),
        default=json.dumps(default, separators=(",", ":"), sort_keys=True) if default else None,
    )


def _shape(schema: Json) -> str:
    if "allOf" in schema:
        return _shape(schema["allOf"][0])
    if "$ref" in schema:
        name = _short(schema["$ref"])
        return SCALARS.get(name.rsplit(".", 1)[-1], name)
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
