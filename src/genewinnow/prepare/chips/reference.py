"""A reference on disk: reference.json, one TYPE.npy for each average chip, and chips.tsv of its sources."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import read_json, write_array, write_json
from genewinnow.prepare.chips.quantiles import AverageChip

FORMAT_VERSION = 1
DESCRIPTION_FILE, SOURCES_FILE = "reference.json", "chips.tsv"


@dataclass(frozen=True)
class Reference:
    folder: Path
    source: str  # in words, such as "the training chips"
    chip_types: dict[str, dict[str, Any]]  # for each: columns, rows, chips, sha256

    @classmethod
    def open(cls, path: Path) -> "Reference":
        """`path` is the folder, or the reference.json in it."""
        folder = path.parent if path.is_file() else path
        file = folder / DESCRIPTION_FILE
        if not file.is_file():
            raise GenewinnowError(f"There is no {file}. Name the folder `reference` of a run's results.")
        content = read_json(file)
        try:
            if content["format_version"] != FORMAT_VERSION:
                raise GenewinnowError(
                    f"{file} has format version {content['format_version']}, and this genewinnow reads "
                    f"{FORMAT_VERSION}. Use the release that wrote it, or build the reference again."
                )
            keys = ("columns", "rows", "chips", "sha256")
            types = {name: {key: entry[key] for key in keys} for name, entry in content["chip_types"].items()}
            return cls(folder, content["source"], types)
        except (KeyError, TypeError, AttributeError):
            raise GenewinnowError(f"{file} does not describe a reference. Is it the right file?") from None

    def shape(self, chip_type: str) -> tuple[int, int]:
        return self.chip_types[chip_type]["rows"], self.chip_types[chip_type]["columns"]

    def average(self, chip_type: str) -> AverageChip:
        if chip_type not in self.chip_types:
            raise GenewinnowError(
                f"The reference {self.folder} has no average {chip_type} chip, only "
                f"{', '.join(self.chip_types)}. Use a reference that was built from that type."
            )
        file = self.folder / f"{chip_type}.npy"
        try:
            values = np.array(np.load(file, mmap_mode="r"))  # mapping checks the size that the header claims
        except (OSError, ValueError, EOFError) as error:
            raise GenewinnowError(f"Cannot read {file} ({error}). Copy the whole reference again.") from None
        if checksum(values) != self.chip_types[chip_type]["sha256"]:
            raise GenewinnowError(f"{file} differs from its checksum. Copy the whole reference again.")
        return AverageChip(values)


def open_matching(folder: Path, checksums: Mapping[str, str]) -> Reference:
    """The very reference that a model was trained with."""
    if not folder.exists():
        raise GenewinnowError(
            f"The model needs its run's reference, and there is no {folder.resolve()}. Keep the folder "
            "`reference` beside the folder `model`, or name it with --reference."
        )
    reference = Reference.open(folder)
    for chip_type, expected in checksums.items():
        if reference.chip_types.get(chip_type, {}).get("sha256") != expected:
            raise GenewinnowError(
                f"{folder} is not the reference of the model, whose {chip_type} part has the checksum "
                f"{expected[:12]}. Name the reference of the model's own run with --reference."
            )
    return reference


def save_reference(
    folder: Path, source: str, averages: Mapping[str, np.ndarray], chips: Mapping[str, int]
) -> None:
    """`chips` counts those behind each average."""
    for name, values in averages.items():
        write_array(values, folder / f"{name}.npy")
    types = {name: (values.shape, chips[name], checksum(values)) for name, values in averages.items()}
    describe_reference(folder, source, types)


def describe_reference(
    folder: Path, source: str, types: Mapping[str, tuple[tuple[int, ...], int, str]]
) -> None:
    """`types` holds each chip type's shape, number of chips and checksum."""
    entries = {
        name: {"columns": columns, "rows": rows, "chips": chips, "sha256": sha256}
        for name, ((rows, columns), chips, sha256) in types.items()
    }
    content = {"format_version": FORMAT_VERSION, "source": source, "chip_types": entries}
    write_json(content, folder / DESCRIPTION_FILE)


def checksum(values: np.ndarray) -> str:
    return hashlib.sha256(f"{values.dtype.str}{values.shape}".encode() + values.tobytes()).hexdigest()
