"""Keeps the models of another version of genewinnow, which a run of this one would replace."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path

from genewinnow import __version__
from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import atomic, read_json

UNSTAMPED = "0.1.0"  # the one version that did not sign its models


def keep_earlier_models(outdir: Path) -> str | None:
    """Copies them, with the reference that they point to, and says where."""
    files, versions = sorted(outdir.glob("model/*.json")), set()
    for file in files:
        with suppress(GenewinnowError, KeyError, TypeError):  # it is no model
            versions.add(read_json(file)["details"].get("genewinnow", UNSTAMPED))
    if not (others := versions - {__version__}):
        return None
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:8]
    if not (kept := outdir / "earlier" / f"{min(others)}-{digest}").exists():
        with atomic(kept) as partial:
            for name in ("model", "reference"):
                if (outdir / name).is_dir():
                    shutil.copytree(outdir / name, partial / name)
    return f"This run may replace the models of genewinnow {min(others)}. They are kept in {kept / 'model'}."
