"""Which preparer serves which kind of data."""

from collections.abc import Sequence

from genewinnow.config.chips import Chips
from genewinnow.data.cohort import Cohort
from genewinnow.formats.output import read_json
from genewinnow.prepare.counts import CountsPreparer
from genewinnow.prepare.matrix import MatrixPreparer
from genewinnow.prepare.preparer import Preparer, PreparerFiles, Work
from genewinnow.prepare.probe_sets import ProbeSetPreparer
from genewinnow.prepare.probes import ProbePreparer
from genewinnow.prepare.studies import StudiesPreparer

PREPARERS: dict[str, type[Preparer]] = {
    preparer.kind: preparer
    for preparer in (CountsPreparer, MatrixPreparer, ProbePreparer, ProbeSetPreparer, StudiesPreparer)
}


def fit_preparer(cohort: Cohort, training: Sequence[str], rules: Chips, work: Work) -> Preparer:
    kind = ProbeSetPreparer.kind if cohort.kind == "chips" and rules.has_probe_sets else cohort.kind
    return PREPARERS[kind].fit(cohort.measurements, training, rules, work)


def load_preparer(files: PreparerFiles) -> Preparer:
    return PREPARERS[read_json(files.description)["kind"]].load(files)
