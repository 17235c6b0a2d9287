"""What earlier runs left in the results folder: files of other settings, and models of other versions."""

import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from genewinnow import __version__
from genewinnow.config.questions import questions
from genewinnow.config.settings import Settings
from genewinnow.errors import GenewinnowError
from genewinnow.formats.output import read_json

UNSTAMPED = "0.1.0"  # the one version that did not sign its models


def require_own_models(settings: Settings) -> None:
    """Another version's models cannot be built again, and nor can the reference that they point to."""
    folder = Path(settings.outdir, "model")
    others = {version for file in folder.glob("*.json") if (version := _version(file))} - {__version__}
    if others and not settings.overwrite_models:
        raise GenewinnowError(
            f"{folder} holds models of genewinnow {min(others)}, which this run would replace and could not "
            "rebuild. Set another `outdir`; or, to replace them, add `--config overwrite_models=true`."
        )


def remove_outdated(settings: Settings) -> None:
    """The evidence that only other settings gave would otherwise pass for this run's."""
    out, design, passes = Path(settings.outdir), settings.sampling, settings.method.gp.passes or []
    wanted = {
        "evaluate/permutation*": settings.permutes,
        "cv/permutations": settings.permutes,
        "evaluate/repeats*": design.repeats,
        "evaluate/stability*": design.searched_repeats,
        "evaluate/cohorts*": settings.cohorts,
        "split/balance.tsv": design.halves,
        "winnow/candidates.tsv": settings.has_candidates,
        "genes/given.json": settings.evaluate.given,
        "genes/prior.tsv": settings.prior.table,
        "genes/sets.tsv": settings.evaluate.gene_sets,
    }
    wanted["evaluate/learning_curve.*"] = settings.is_cv
    for question in questions(settings):
        wanted |= {f"evaluate/{name}.*": question.is_asked for name in question.tables + question.figures}
    for pattern in (pattern for pattern, is_wanted in wanted.items() if not is_wanted):
        _remove(out.glob(pattern))
    _remove(out.glob("cv/repeat_*"), but=[f"repeat_{number}" for number in design.searched_repeats])
    _remove(out.glob("winnow/pass*"), but=[f"pass{number + 1}" for number in range(len(passes))])
    _remove(out.glob("external/*/"), but=settings.evaluate.external)
    unasked = [file for file in out.glob("model/*.json") if file.stem not in settings.saved_models]
    _remove(filter(_is_outdated_model, unasked))


def remove_outdated_scans(settings: Settings) -> None:
    _remove(Path(settings.outdir).glob("la/*/"), but=settings.la.by_name(settings.has_outcome))


def remove_later_rounds(last_plan: Path) -> None:
    """Other settings may have taken more rounds of permutations."""
    own = last_plan.parent
    _remove([*own.glob("repeat_*"), *(folder for folder in own.parent.iterdir() if folder.name > own.name)])


def _is_outdated_model(file: Path) -> bool:
    """Only one that a setting asked for. An evolved model under another name is the user's own copy."""
    with suppress(GenewinnowError, KeyError, TypeError):
        return read_json(file)["name"] == file.stem
    return False


def _version(file: Path) -> str | None:
    with suppress(GenewinnowError, KeyError, TypeError, AttributeError):  # it is no model
        return read_json(file)["details"].get("genewinnow", UNSTAMPED)
    return None


def _remove(paths: Iterable[Path], but: Collection[str] = ()) -> None:
    for path in [path for path in paths if path.name not in but]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
