"""Rewrite the table of settings in species.md from the settings model: python docs/update_settings.py"""

import ast
import inspect
import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from gbdtbots.settings.schema import Settings

PAGE = Path(__file__).with_name("species.md")
MARK = "<!-- Written by docs/update_settings.py from here on. -->"
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
KINDS = {"integer": "whole number", "number": "number", "boolean": "`true`, `false`"}


def allowed(schema: dict[str, Any]) -> str:
    if "items" in schema:
        return f"list of {allowed(schema['items'])}"
    if "enum" in schema:
        return ", ".join(f"`{choice}`" for choice in schema["enum"])
    bounds = [f"{sign} {schema[bound]:,}" for bound, sign in BOUNDS.items() if bound in schema]
    return f"{KINDS[schema['type']]} {' and '.join(bounds)}".strip()


def meanings(section: type) -> dict[str, str]:
    """The string under each field. Pydantic could read them, but would do so at every command's start."""
    found = {}
    for owner in reversed(section.__mro__):
        if owner.__module__ == Settings.__module__:
            for field, after in pairwise(ast.parse(inspect.getsource(owner)).body[0].body):
                if isinstance(field, ast.AnnAssign) and isinstance(after, ast.Expr):
                    found[field.target.id] = " ".join(after.value.value.split())
    return found


def table_lines() -> Iterator[str]:
    defaults = Settings()
    values = defaults.keys()
    for section, entries in defaults:
        yield from ("", f"### {section}", "", "| Key | Default | Allowed | Meaning |", "|---|---|---|---|")
        for name, schema in entries.model_json_schema()["properties"].items():
            key, meaning = f"{section}.{name}", meanings(type(entries))[name]
            yield f"| `{key}` | `{json.dumps(values[key])}` | {allowed(schema)} | {meaning} |"


def updated(page: str) -> str:
    return "\n".join([page[: page.index(MARK)] + MARK, *table_lines(), ""])


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
