"""The GDC's sample sheet, which says whose each downloaded file is."""

from collections.abc import Sequence
from pathlib import Path

from genewinnow.errors import GenewinnowError
from genewinnow.formats.names import rough_keys
from genewinnow.formats.tables.reader import find_column, listed, matching_columns, read_table

PATTERN = "*[sS]ample[_ ][sS]heet*"


def find_sheet(folder: Path) -> Path | None:
    """The newest in the folder or, failing that, beside it. Their names end in a date."""
    return max(folder.glob(PATTERN), default=None) or max(
        folder.resolve().parent.glob(f"gdc_{PATTERN}"), default=None
    )


def samples_of(files: Sequence[Path], sheet: Path, ids: Sequence[str]) -> tuple[dict[Path, str], list[str]]:
    """The name of each file to use, and notes on the others."""
    table = read_table(sheet, keep_text=True).fillna("")
    file, sample, case = (
        find_column(table, name, "its header") for name in ("File Name", "Sample ID", "Case ID")
    )
    table = table.set_index(table[file].str.removesuffix(".gz"))
    table = table[~table.index.duplicated()]
    keys = [path.name.removesuffix(".gz") for path in files]
    if unlisted := [key for key in keys if key not in table.index]:
        raise GenewinnowError(
            f"{sheet} does not list {listed(unlisted, 3)}. Download the sample sheet of the same cart, and "
            "put it in the folder of counts."
        )
    table = table.loc[keys].assign(path=files)
    samples, cases = (table[column].str.split(",").str[0].str.strip() for column in (sample, case))
    wanted, notes = rough_keys(ids), []
    table["name"] = samples
    if len(wanted & rough_keys(cases)) > len(wanted & rough_keys(samples)):  # unlike TCGA's barcodes
        columns = [
            found
            for name in ("Sample Type", "Tissue Type", "Tumor Descriptor")
            for found in matching_columns(table, name)
        ]
        kinds = table[columns].map(str.casefold).sum(axis=1).astype(str)
        if (normal := kinds.str.contains("normal")).any():
            notes.append(
                f"Left out {normal.sum()} samples of normal tissue: {listed(list(samples[normal]))}."
            )
        table = table.assign(name=cases, later=~kinds.str.contains("primary"))[~normal]
        table = table.sort_values("later", kind="stable")
    if (again := table["name"].duplicated()).any():
        notes.append(f"Left out {again.sum()} second files, of {listed(list(table['name'][again]))}.")
    return dict(zip(table["path"][~again], table["name"][~again], strict=True)), notes
