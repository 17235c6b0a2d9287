"""Notices a result that was cut short after it was written, as a failed copy leaves it."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import read_json, write_json

RECORDS = ".written"
UNGUARDED = (".tsv", ".npy")  # cut JSON does not parse


def record_lengths(outputs: Iterable[Path], outdir: Path) -> None:
    for output, record in _records(outputs, outdir):
        files = (file for file in (output, *sorted(output.rglob("*"))) if file.suffix in UNGUARDED)
        write_json(
            {str(file.relative_to(outdir)): [file.stat().st_size, _length(file)] for file in files}, record
        )


def require_whole(inputs: Iterable[Path], outdir: Path) -> None:
    """A table may be edited by hand, as long as it keeps its rows."""
    for place, record in _records(inputs, outdir):
        for name, (size, length) in (read_json(record) if record.exists() else {}).items():
            file = outdir / name
            if not file.exists() or (file.stat().st_size < size and _length(file) < length):
                raise GenewinnowError(
                    f"{file} has been cut short, or lost, since it was written. Delete {place}, and run "
                    f"again to rebuild it."
                )


def _records(paths: Iterable[Path], outdir: Path) -> Iterator[tuple[Path, Path]]:
    for path in paths:
        if path.is_relative_to(outdir) and (path.suffix in UNGUARDED or path.is_dir()):
            yield path, outdir / RECORDS / f"{path.relative_to(outdir)}.json"


def _length(file: Path) -> int:
    return file.read_bytes().count(b"\n") if file.suffix == ".tsv" else file.stat().st_size
