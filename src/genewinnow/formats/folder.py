"""A folder of result files, and objects whose attributes are such files."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from genewinnow.formats.output import read_json, read_tsv, write_json, write_tsv

NAME_COLUMNS = (
    *("sample", "duplicate_of", "chip_type", "model", "feature", "probe_set", "probe_number", "gene"),
    *(
        "x",
        "y",
        "z",
        "x_gene",
        "y_gene",
        "z_gene",
        "cohort",
        "batch",
        "variable",
        "column",
        "level",
        "name",
        "set",
    ),
)


class Folder:
    """Names are relative to it. Given `files`, it shows those alone: the ones that a job has declared."""

    def __init__(self, path: Path, files: Iterable[Path] | None = None) -> None:
        self.path, self.files = path, None if files is None else set(files)

    def __truediv__(self, name: str) -> "Folder":
        return Folder(self.path / name, self.files)

    def matching(self, pattern: str) -> list[str]:
        names = (file.relative_to(self.path).as_posix() for file in self.path.glob(pattern))
        return sorted(filter(self.exists, names))

    def exists(self, name: str) -> bool:
        file = self.path / name
        return file.exists() and (self.files is None or not self.files.isdisjoint([file, *file.parents]))

    def table(self, name: str) -> pd.DataFrame:
        return read_tsv(self.path / name, text=NAME_COLUMNS)

    def json(self, name: str) -> Any:
        return read_json(self.path / name)


class Part:
    """An attribute that is a file: a table, or JSON. It is None where the file is absent.

    With a * in the file's name, it is a dict by what the * stands for. `about` puts it in the workbook.
    """

    def __init__(self, file: str, about: str = "") -> None:
        self.file, self.about = file, about

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, owner: "Stored | None", kind: type | None = None) -> Any:
        if owner is None:
            return self
        if self.name not in owner.parts:
            owner.parts[self.name] = self._open(owner.folder)
        return owner.parts[self.name]

    def __set__(self, owner: "Stored", content: Any) -> None:
        owner.parts[self.name] = content
        owner.unsaved.add(self.name)

    def read(self, folder: Folder, file: str) -> Any:
        return folder.json(file) if file.endswith(".json") else folder.table(file)

    def write(self, content: Any, path: Path) -> None:
        (write_json if path.suffix == ".json" else write_tsv)(content, path)

    def save(self, content: Any, folder: Path) -> None:
        for key, own in (content if "*" in self.file else {"": content}).items():
            if own is not None:
                self.write(own, folder / self.file.replace("*", key))

    def _open(self, folder: Folder | None) -> Any:
        before, star, after = self.file.partition("*")
        found = {
            file.removeprefix(before).removesuffix(after): self.read(folder, file)
            for file in (folder.matching(self.file) if folder else [])
            if folder
        }
        return found if star else found.get("")


class Stored:
    """Its `Part`s are read from the folder when they are first needed, unless they have been set."""

    def __init__(self, folder: Folder | None = None) -> None:
        self.folder = folder
        self.parts: dict[str, Any] = {}
        self.unsaved: set[str] = set()

    @classmethod
    def layout(cls) -> Iterator[Part]:
        return (part for kind in cls.__mro__ for part in vars(kind).values() if isinstance(part, Part))

    def write_parts(self, folder: Path) -> None:
        """Those that have been set."""
        for part in self.layout():
            if part.name in self.unsaved:
                part.save(self.parts[part.name], folder)
