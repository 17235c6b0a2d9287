"""Writes small CEL and CDF files from Affymetrix's format descriptions, sharing no code with the readers."""

import base64
import struct

import numpy as np

# Saved by R from an environment `tinycdf` that holds, for a chip of 6 columns,
# b_at = cbind(pm=c(2L, 3L), mm=c(8L, 9L)) and a_at = cbind(pm=c(13, 24), mm=c(19, NA)).
TINY_RDA = base64.b64decode(
    "H4sIAAAAAAAAAwtyiTDmiuBiYGBgZmBhYmJgZgUyGVhDQ9x0LRiAIkAOIwMLAyeQZi/JzKtMTkkDMlkYIOAvEP8DYmEgloWyKcAo"
    "1rEkxieWMDAw8YHYDloQCx0soLQxhK7/ACLZF6HpZU7JzAVSvEDMhMAoSjiASvISc1OLoc5ngjpDAMyGqGEqyIWxcnNJdX4SxPm8"
    "0OBiAgcx0F4g5oSoZfmP3Y2s/6nnJoZ/APwx3PniAQAA"
)


def header_text(values, chip_type):
    rows, columns = values.shape
    return f"Cols={columns}\nRows={rows}\nDatHeader=[0..46000]  x:CLS=1 \x14  \x14 {chip_type}.1sq \x14 6\n"


def text_cel(values, chip_type="Tiny"):
    cells = "".join(f"{x:3}\t{y:3}\t{value!s}\t10.5\t 16\n" for (y, x), value in np.ndenumerate(values))
    return (
        f"[CEL]\nVersion=3\n\n[HEADER]\n{header_text(values, chip_type)}\n"
        f"[INTENSITY]\nNumberCells={values.size}\nCellHeader=X\tY\tMEAN\tSTDV\tNPIXELS\n{cells}\n"
        "[MASKS]\nNumberCells=1\nCellHeader=X\tY\n1\t0\n\n[OUTLIERS]\nNumberCells=0\nCellHeader=X\tY\n"
    ).encode()


def binary_cel(values, chip_type="Tiny"):
    texts = (header_text(values, chip_type).encode(), b"Percentile", b"Percentile:75")
    cells = np.zeros(values.size, "<f4,<f4,<i2")
    cells["f0"] = values.ravel()
    return (
        struct.pack("<5i", 64, 4, *values.shape[::-1], values.size)
        + b"".join(struct.pack("<i", len(text)) + text for text in texts)
        + struct.pack("<4i", 2, 0, 1, 0)
        + cells.tobytes()
        + struct.pack("<2h", 1, 0)  # one masked cell
    )


def calvin_cel(values, chip_type="Tiny", cell=">f4"):
    def narrow(raw):
        return struct.pack(">i", len(raw)) + raw

    def wide(text):
        return struct.pack(">i", len(text)) + text.encode("utf-16-be")

    parameters = {
        "affymetrix-array-type": (chip_type + "\0" * 5).encode("utf-16-be"),
        "affymetrix-cel-rows": struct.pack(">i12x", values.shape[0]),
        "affymetrix-cel-cols": struct.pack(">i12x", values.shape[1]),
    }
    header = narrow(b"affymetrix-calvin-intensity") + narrow(b"id") + wide("") + wide("en-US")
    header += struct.pack(">i", len(parameters))
    header += b"".join(wide(key) + narrow(value) + wide("text/plain") for key, value in parameters.items())
    header += struct.pack(">i", 0)
    group = 10 + len(header)
    data = struct.pack(">BBiI", 59, 1, 1, group) + header + struct.pack(">IIi", 0, group + 16, 2) + wide("")
    for name, column in (("Intensity", values), ("StdDev", np.ones_like(values))):
        code, cells = {">i2": 2, ">u2": 3, ">f4": 6}[cell], column.astype(cell)
        description = wide(name) + struct.pack(">iI", 0, 1) + wide(name)
        description += struct.pack(">biI", code, cells.itemsize, cells.size)
        first = len(data) + 8 + len(description)
        data += struct.pack(">II", first, first + cells.nbytes) + description + cells.tobytes()
    return data


CEL_WRITERS = (text_cel, binary_cel, calvin_cel)


def write_chips(folder, values_by_name, chip_type="Tiny"):
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{name}.CEL" for name in values_by_name]
    for file, values in zip(files, values_by_name.values(), strict=True):
        file.write_bytes(binary_cel(values, chip_type))
    return files


def _cells(pairs):
    """Each PM at (x, y), and its MM below it."""
    return [(atom, x, y + mm, "TA"[mm]) for atom, (x, y) in enumerate(pairs, 7) for mm in (0, 1)]


def text_cdf(probe_sets, columns, rows):
    text = f"[CDF]\nVersion=GC3.0\n\n[Chip]\nName=Tiny\nRows={rows}\nCols={columns}\n"
    text += f"NumberOfUnits={len(probe_sets)}\n"
    for unit, (name, pairs) in enumerate(probe_sets.items(), 1):
        text += f"\n[Unit{unit}]\nName=NONE\nNumberBlocks=1\n\n[Unit{unit}_Block1]\nName={name}\n"
        text += f"NumCells={2 * len(pairs)}\nCellHeader=X\tY\tPBASE\tTBASE\tATOM\tINDEX\n"
        for number, (atom, x, y, base) in enumerate(_cells(pairs), 1):
            text += f"Cell{number}={x}\t{y}\t{base}\tA\t{atom}\t{y * columns + x}\n"
    return text.encode()


def binary_cdf(probe_sets, columns, rows, version=1):
    block_extra, cell_extra = bytes({1: 0, 2: 4}.get(version, 6)), bytes(4 * (version > 1))
    data = struct.pack("<ii", 67, version)
    if version == 4:
        data += struct.pack("<I4s32sBI4s", 4, b"guid", b"0" * 32, 1, 4, b"Tiny")
    data += struct.pack("<HHiii", columns, rows, len(probe_sets), 0, 0)
    data += b"".join(struct.pack("64s", name.encode()) for name in probe_sets)
    units, first = b"", len(data) + 4 * len(probe_sets)
    for name, pairs in probe_sets.items():
        data += struct.pack("<i", first + len(units))
        units += struct.pack("<HBiiiiB", 1, 2, len(pairs), 1, 2 * len(pairs), 1, 2)
        units += (
            struct.pack("<iiBBii64s", len(pairs), 2 * len(pairs), 2, 2, 0, 0, name.encode()) + block_extra
        )
        for atom, x, y, base in _cells(pairs):
            units += struct.pack("<iHHicc", atom, x, y, atom, base.encode(), b"A") + cell_extra
    return data + units
