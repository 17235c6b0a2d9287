"""Which preparer serves which kind of data."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from genewinnow.data.matrix import FeatureMatrix
from genewinnow.errors import GenewinnowError
from genewinnow.formats.matrices.sheet import check_size
from genewinnow.formats.output import read_json
from genewinnow.prepare.counts import CountsPreparer
from genewinnow.prepare.matrix import MatrixPreparer
from genewinnow.prepare.preparer import Preparer, PreparerFiles, Work

if TYPE_CHECKING:
    from genewinnow.config.chips import Chips
    from genewinnow.data.cohort import Cohort


def preparer_of(kind: object) -> type[Preparer]:
    if kind in (MatrixPreparer.kind, CountsPreparer.kind):
        return MatrixPreparer if kind == MatrixPreparer.kind else CountsPreparer
    # These bring half the library with them, and a matrix's model must score a patient at once.
    from genewinnow.prepare.probe_sets import ProbeSetPreparer
    from genewinnow.prepare.probes import ProbePreparer
    from genewinnow.prepare.studies import StudiesPreparer

    for preparer in (ProbePreparer, ProbeSetPreparer, StudiesPreparer):
        if preparer.kind == kind:
            return preparer
    raise GenewinnowError("it does not say how to prepare its inputs, or in a way that needs an upgrade.")


def fit_preparer(cohort: "Cohort", training: Sequence[str], rules: "Chips", work: Work) -> Preparer:
    kind = "probe_sets" if cohort.kind == "chips" and rules.has_probe_sets else cohort.kind
    if isinstance(data := cohort.measurements, FeatureMatrix):  # a control group would kill without a word
        check_size("The matrix", data.values.size, held=data.values.nbytes)
    return preparer_of(kind).fit(data, training, rules, work)


def load_preparer(files: PreparerFiles) -> Preparer:
    return preparer_of(read_json(files.description)["kind"]).load(files)
