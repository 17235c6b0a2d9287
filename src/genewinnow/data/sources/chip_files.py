"""Lists a user's own CEL files, from a folder or from a table."""

import re
from pathlib import Path

from genewinnow.errors import GenewinnowError

CEL_SUFFIX = re.compile(r"\.cel(\.gz)?$", re.IGNORECASE)


def list_chips(path: Path) -> list[tuple[str, Path]]:
    """Each chip's sample and file. In a folder, a file's name is its sample's."""
    if not path.is_dir():
        return _listed_chips(path)
    files = _cel_files(path, "*") or _cel_files(path, "**/*")
    if not files:
        raise GenewinnowError(
            f"cohort.chips: {path} holds no .CEL or .CEL.gz file. Unpack any archive, or name another folder."
        )
    return [(CEL_SUFFIX.sub("", file.name), file) for file in files]


def _cel_files(folder: Path, pattern: str) -> list[Path]:
    files = (file for file in folder.glob(pattern) if CEL_SUFFIX.search(file.name))
    return sorted(file for file in files if not file.name.startswith(".") and not file.is_dir())


def _listed_chips(path: Path) -> list[tuple[str, Path]]:
    from genewinnow.formats.tables.reader import (  # a folder needs no pandas
        matching_columns,
        place,
        read_table,
    )

    table = read_table(path, keep_text=True)
    files, samples = (matching_columns(table, name) for name in ("file", "sample"))
    if len(files) != 1 or len(samples) > 1:
        raise GenewinnowError(
            f"{path} needs the columns `sample` and `file`, but has {', '.join(table.columns[:20])}. "
            "Rename them, or set cohort.chips to the folder of CEL files."
        )
    chips, names = [], table[files[0]].fillna("")
    for position, name in enumerate(names):
        file = _locate(name, path.parent)
        if file is None:
            raise GenewinnowError(
                f"{place(names, position)}: the file '{name}' does not exist, neither from {Path.cwd()} nor "
                "beside the table. Correct the path, or remove the row."
            )
        sample = table[samples[0]].iloc[position] if samples else CEL_SUFFIX.sub("", file.name)
        if not isinstance(sample, str):
            raise GenewinnowError(f"{place(table[samples[0]], position)}: the id is missing. Fill it in.")
        chips.append((sample, file))
    return chips


def _locate(name: str, beside: Path) -> Path | None:
    """Tables often say .CEL for .CEL.gz, and Windows writes backslashes."""
    for spelling in (name, f"{name}.gz", name.removesuffix(".gz"), name.replace("\\", "/")):
        for file in (Path(spelling).expanduser(), beside / spelling):
            if file.is_file():
                return file
    return None
