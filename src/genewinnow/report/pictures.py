"""A page's pictures as data addresses, so that it needs no other file."""

import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from genewinnow.figures import rendered
from genewinnow.formats.folder import Folder

if TYPE_CHECKING:
    from genewinnow.report.figures.drawing import Drawing

WIDEST = 1400


@dataclass(frozen=True)
class Pictures:
    """A name is that of a drawing, or of a file in the folder. A saved drawing is not drawn again."""

    folder: Folder | None
    drawings: Mapping[str, "Drawing"] = field(default_factory=dict)
    simulated: bool = False

    def __contains__(self, name: str) -> bool:
        return name in self.drawings

    def file(self, name: str) -> str:
        return f"{self.drawings[name].stem}.svg" if name in self else name

    def address(self, name: str) -> str:
        if self.folder and self.folder.exists(file := self.file(name)):
            path = self.folder.path / file
            kind, content = (
                ("svg+xml", path.read_bytes()) if path.suffix == ".svg" else ("webp", _shrunk(path))
            )
        else:
            kind, content = "svg+xml", next(rendered(self.drawings[name].draw(), ["svg"], self.simulated))
        return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _shrunk(path: Path) -> bytes:
    with Image.open(path) as image:
        image.thumbnail((WIDEST, 2 * WIDEST))
        image.convert("RGB").save(content := io.BytesIO(), "webp", quality=85, method=2)
    return content.getvalue()
