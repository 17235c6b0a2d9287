"""Writes the guide to the keys, and their JSON Schema. See `make config-guide`."""

import json
import re
from collections.abc import Iterator
from typing import Any

from genewinnow.config.settings import Settings
from genewinnow.paths import ROOT

Schema = dict[str, Any]

INTRODUCTION = """\
# Configuration

A config is a YAML file of the keys that differ from the defaults, which stand in brackets below.
An unknown key is an error, and relative paths start at the working directory.
`genewinnow init` writes a commented config, and `genewinnow check` validates it.

The examples are `config.yaml` (the demo, which runs if you name no config), `uppsala.yaml`, `stockholm.yaml`
and `full_size.yaml` (docs/paper.md), and `who.yaml` (docs/association.md).
"""


def as_code(value: Any) -> str:
    return "`" + re.sub(r'"([\w./:-]+)"', r"\1", json.dumps(value)) + "`"


def entry(key: str, rules: Schema, forms: list[Schema]) -> str:
    """The key, its default, the choices that its meaning does not name, and that meaning."""
    meaning, default = " ".join(rules["description"].split()), rules.get("default")
    choices = [value for form in forms for value in form.get("enum", [])]
    if len(forms) > 1 and any(form.get("type") == "boolean" for form in forms):
        choices += [True, False]
    others = [as_code(value) for value in choices if value != default and as_code(value) not in meaning]
    usual = "" if default in (None, {}, []) else f" ({as_code(default)})"
    if others:
        usual = f" ({as_code(default)}; or {', '.join(others)})" if usual else f" ({' or '.join(others)})"
    return f"- `{key}`{usual}: {meaning}"


def entries(rules: Schema, key: str, types: Schema) -> Iterator[str]:
    forms = [
        types[form["$ref"].split("/")[-1]] if "$ref" in form else form for form in rules.get("anyOf", [rules])
    ]
    if key and not key.endswith(("[]", "NAME")) and "description" in rules:
        yield entry(key, rules, forms)
    prefix = f"{key}." if key else ""
    for form in forms:
        if key and form.get("title") == "Source":  # another cohort repeats the section `cohort`
            continue
        inner = {prefix + name: rule for name, rule in form.get("properties", {}).items()}
        named = next(iter(form.get("patternProperties", {}).values()), form.get("additionalProperties"))
        for name, rule in (inner | {f"{key}[]": form.get("items"), f"{prefix}NAME": named}).items():
            if isinstance(rule, dict):
                yield from entries(rule, name, types)


def guide(schema: Schema) -> str:
    keys, types = schema["properties"], schema["$defs"]
    sections = {
        f"`{name}`": types[rules["$ref"].split("/")[-1]] for name, rules in keys.items() if "$ref" in rules
    }
    general = schema | {"properties": {name: rules for name, rules in keys.items() if "$ref" not in rules}}
    lines = [INTRODUCTION]
    for title, rules in {"General": general, **sections}.items():
        lines += [f"## {title}\n", " ".join(rules["description"].split()) + "\n"]
        lines += [*entries(rules, "", types), ""]
    return "\n".join(lines)


def files() -> dict[str, str]:
    """By their place in the checkout. Editors can check a config against the schema."""
    schema = Settings.model_json_schema()
    return {
        "config/README.md": guide(schema),
        "workflow/schemas/config.schema.json": json.dumps(schema) + "\n",
    }


if __name__ == "__main__":
    for name, text in files().items():
        (ROOT / name).write_text(text, encoding="utf-8")
