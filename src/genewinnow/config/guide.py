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

```sh
genewinnow run --cores 8 --configfile my.yaml
```

Give only what differs from the defaults, which are the papers' settings; for new work, set `design: cv`.
An unknown key is an error.
A target asks only for the keys that it uses, and relative paths start at the working directory.
`genewinnow init` writes a commented config for your data, and `genewinnow check` validates it.

| file | runs |
|---|---|
| `config.yaml` | the offline demo, on simulated data; read only when you name no config |
| `uppsala.yaml` | the paper: GSE3494 from GEO, at full size |
| `stockholm.yaml` | the same, then the frozen models on GSE1456; untried |
| `full_size.yaml` | a simulated cohort of the paper's size |
| `who.yaml` | the Liquid Association paper's example |
"""


def as_code(value: Any) -> str:
    return "`" + re.sub(r'"([\w./:-]+)"', r"\1", json.dumps(value)) + "`"


def rows(rules: Schema, key: str, types: Schema) -> Iterator[str]:
    forms = [
        types[form["$ref"].split("/")[-1]] if "$ref" in form else form for form in rules.get("anyOf", [rules])
    ]
    rules = forms[0] | rules
    if key and not key.endswith(("[]", "NAME")) and "description" in rules:
        meaning, default = " ".join(rules["description"].split()), rules.get("default")
        choices = [value for form in forms for value in form.get("enum", [])]
        choices += ["auto", True, False] * any(form.get("const") == "auto" for form in forms)
        if any(str(value).lower() not in meaning.lower() for value in choices):
            meaning += f" One of {', '.join(map(as_code, choices))}."
        yield f"| `{key}` | {'' if default in (None, {}) else as_code(default)} | {meaning} |"
    prefix = f"{key}." if key else ""
    for form in forms:
        if key and form.get("title") == "Source":  # another cohort repeats the section `cohort`
            continue
        inner = {prefix + name: rule for name, rule in form.get("properties", {}).items()}
        named = next(iter(form.get("patternProperties", {}).values()), form.get("additionalProperties"))
        for name, rule in (inner | {f"{key}[]": form.get("items"), f"{prefix}NAME": named}).items():
            if isinstance(rule, dict):
                yield from rows(rule, name, types)


def guide(schema: Schema) -> str:
    keys, types = schema["properties"], schema["$defs"]
    sections = {
        f"`{name}`": types[rules["$ref"].split("/")[-1]] for name, rules in keys.items() if "$ref" in rules
    }
    general = schema | {"properties": {name: rules for name, rules in keys.items() if "$ref" not in rules}}
    lines = [INTRODUCTION]
    for title, rules in {"General": general, **sections}.items():
        lines += [f"## {title}\n", " ".join(rules["description"].split()) + "\n"]
        lines += ["| key | default | meaning |", "|---|---|---|", *rows(rules, "", types), ""]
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
