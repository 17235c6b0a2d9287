"""Typed records from our own JSON files. Pydantic's core checks them: the rest is too slow for `predict`."""

from dataclasses import MISSING, fields, is_dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from pydantic_core import SchemaValidator

Record = TypeVar("Record")

# An annotation's pairs are options of pydantic-core's schema.
Finite = Annotated[float, ("allow_inf_nan", False)]
STRICT, NOT_EMPTY = ("strict", True), ("min_length", 1)
PLAIN = {str: "str", float: "float", int: "int", bool: "bool", Any: "any"}


def as_record(kind: type[Record], content: Any, all_finite: bool = False) -> Record:
    """`kind` is a dataclass or a named tuple. Raises pydantic's ValidationError."""
    return SchemaValidator(_schema(kind, all_finite)).validate_python(content)


def _schema(hint: Any, all_finite: bool) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint in PLAIN:
        return _schema(Finite, False) if all_finite and hint is float else {"type": PLAIN[hint]}
    if origin is None:
        return _record_schema(hint, all_finite)
    if origin is Annotated:
        return _schema(arguments[0], all_finite) | dict(arguments[1:])
    if origin is Literal:
        return {"type": "literal", "expected": list(arguments)}
    parts = [_schema(own, all_finite) for own in arguments if own not in (NoneType, ...)]
    if origin in (Union, UnionType):
        either = parts[0] if len(parts) == 1 else {"type": "union", "choices": parts}
        return {"type": "nullable", "schema": either} if NoneType in arguments else either
    repeated = 0 if ... in arguments else None
    return {
        list: {"type": "list", "items_schema": parts[0]},
        tuple: {"type": "tuple", "items_schema": parts, "variadic_item_index": repeated},
        dict: {"type": "dict", "keys_schema": parts[0], "values_schema": parts[-1]},
    }[origin]


def _record_schema(kind: Any, all_finite: bool) -> dict[str, Any]:
    if is_dataclass(kind):
        required = {own.name: own.default is own.default_factory is MISSING for own in fields(kind)}
    else:
        required = {name: name not in kind._field_defaults for name in kind._fields}
    hints = get_type_hints(kind, include_extras=True)
    entries = {
        name: {"type": "typed-dict-field", "schema": _schema(hints[name], all_finite), "required": needed}
        for name, needed in required.items()
    }
    build = {"type": "no-info", "function": lambda found: kind(**found)}
    return {"type": "function-after", "function": build, "schema": {"type": "typed-dict", "fields": entries}}
