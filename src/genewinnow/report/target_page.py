"""The page of a target that is run alone, in the main report's look."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from genewinnow.formats.folder import Folder
from genewinnow.formats.output import write_text
from genewinnow.report.pictures import Pictures
from genewinnow.report.templating import load_template


def write_page(
    run: Folder, target: str, title: str, sections: Mapping[str, str], path: Path, **content: Any
) -> None:
    """The template TARGET_page.html holds the `sections`, which are titles by anchor."""
    template = load_template("target.html", Pictures(run))
    write_text(template.render(content, run=run, target=target, title=title, sections=sections), path)
