"""What all sections of the config share."""

from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

Item = TypeVar("Item")


def _distinct(items: list[Item]) -> list[Item]:
    if len(set(items)) < len(items):
        raise ValueError(f"{items} has repeated entries")
    return items


def _as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


Text = Annotated[str, Field(min_length=1)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")]  # of a file or folder too
Series = Annotated[str, Field(pattern="^GSE[0-9]+$")]
Share = Annotated[float, Field(ge=0, le=1)]
Distinct = Annotated[list[Item], AfterValidator(_distinct)]
OneOrMore = Annotated[list[Item], Field(min_length=1), BeforeValidator(_as_list)]


def key(default: Any, meaning: str | None = None, **limits: Any) -> Any:
    return Field(default, description=meaning, **limits)


class Section(BaseModel):
    # YAML reads an id such as 7203 as a number. A job builds only the sections that it is given.
    model_config = ConfigDict(
        frozen=True, extra="forbid", validate_default=True, coerce_numbers_to_str=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for name in given if isinstance(given, dict) else ():
            if name not in cls.model_fields:
                context = {"name": str(name), "known": list(cls.model_fields)}
                raise PydanticCustomError("unknown_key", "unknown key {name}", context)
        return given
