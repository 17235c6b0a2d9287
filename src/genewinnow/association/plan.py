"""A scan's first step: choose its members, estimate the work, and store their normal scores."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np
import pandas as pd

from genewinnow.association.blocks import PlanFiles
from genewinnow.association.members import Members
from genewinnow.association.scopes import Scope, make_scope
from genewinnow.association.source import Source
from genewinnow.association.transform import normal_scores
from genewinnow.backends import Cpu, require_memory
from genewinnow.config.association import ROLES, Scan
from genewinnow.errors import GenewinnowError, errors_about
from genewinnow.formats.output import atomic, read_json, read_tsv, write_array, write_json, write_tsv

log = logging.getLogger(__name__)

MIN_SAMPLES = 3
MULTIPLY_ADDS_PER_CORE_SECOND = 3e10  # an AVX2 core; for the estimate only
FILTERS = "Narrow x, y or z, or filter the scan with most_variable, most_complete or pm_only"


def check_names(scan: Scan, source: Source) -> None:
    """What can be checked before the GP has run."""
    with _naming(scan):
        Members(scan, source, {"winnowed": [], "model": []})


def estimate(
    scan: Scan, source: Source, named_sets: Mapping[str, Sequence[str]], max_triplets: int
) -> tuple[Members, Scope]:
    """Refuse a scan that names what is not there, is empty, or is too large."""
    with _naming(scan):
        if len(source.samples) < MIN_SAMPLES:
            raise GenewinnowError(f"it has {source.who}, and needs {MIN_SAMPLES}. Check cohort.samples_in.")
        members = Members(scan, source, named_sets)
        scope = make_scope(members.sets, members.pairs)
        triplets, what = scope.count(), f"{members.describe()}, on {source.who}"
        hours = _core_hours(triplets, source)
        duration = f"{hours:,.1f} core hours" if hours > 1 else f"{max(hours * 3600, 1):,.0f} core seconds"
        work = f"{what}, is {triplets:,} triplets (about {duration})"
        if triplets > max_triplets:
            raise GenewinnowError(
                f"{work}, and la.max_triplets allows {max_triplets:,}. {FILTERS}; or raise the limit."
            )
        if triplets == 0 and not named_sets:
            raise GenewinnowError(
                f"{what}, has no triplet of three different members. Widen x, y or z, or loosen the filters."
            )
        require_memory(Cpu(), 4 * len(scope.order) * len(source.samples), "it", f"{FILTERS}.")
    log.info("%s", work)
    return members, scope


def write_plan(
    source: Source, members: Members, scope: Scope, triplets_per_job: int, files: PlanFiles
) -> None:
    triplets, bundles, notes = scope.count(), scope.bundles(), list(members.notes)
    if flat := _write_scores(source, scope.order, files.scores):
        notes.append(f"Members that are constant or have no values, and so score 0: {flat:,}.")
    if triplets == 0:
        notes.append("Too few features were winnowed, or used by the model, to make a triplet.")
        log.warning("%s", notes[-1])
    log.info("%s", " ".join(notes) or "Every member has varying values, and none was filtered out.")
    table = {"name": source.variables.names[scope.order], "number": scope.order}
    roles = dict(zip(ROLES, members.sets[:, scope.order].astype(int), strict=True))
    write_tsv(pd.DataFrame(table | roles), files.members)
    write_array(bundles, files.bundles)
    plan = {
        "description": f"{members.describe()}, on {source.who}.",
        "triplets": triplets,
        "core_hours": _core_hours(triplets, source),
        "jobs": min(-(-triplets // triplets_per_job), len(bundles)),
        "repeats": scope.repeats,
        "pairs": members.pairs,
        "along": members.along(),
        "notes": notes,
    }
    write_json(plan, files.plan)


def read_scope(files: PlanFiles, source: Source) -> Scope:
    members = read_tsv(files.members, text=("name",))
    sets = np.zeros((3, len(source.variables.names)), bool)
    sets[:, members["number"].to_numpy(int)] = members[list(ROLES)].to_numpy(bool).T
    return make_scope(sets, np.array(read_json(files.plan)["pairs"], np.int64))


def _naming(scan: Scan) -> AbstractContextManager[None]:
    return errors_about(f"la.scans '{scan.name}'")


def _core_hours(triplets: int, source: Source) -> float:
    return triplets * len(source.samples) / MULTIPLY_ADDS_PER_CORE_SECOND / 3600


def _write_scores(source: Source, members: np.ndarray, path: Path) -> int:
    """Returns the number of rows that are all 0."""
    flat, shape = 0, (len(members), len(source.samples))
    with atomic(path) as partial, partial.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": shape})
        for values in source.variables.chunks(members, source.samples):
            scores = np.nan_to_num(normal_scores(values)).astype("<f4")
            flat += int((~scores.any(axis=1)).sum())
            scores.tofile(file)
    return flat
