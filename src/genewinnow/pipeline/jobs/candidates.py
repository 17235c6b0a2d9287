import re
from pathlib import Path

from genewinnow.formats.gene_sets import read_gene_set
from genewinnow.formats.output import write_tsv
from genewinnow.pipeline.jobs.inputs import Matrix, Table
from genewinnow.search.candidates import find_candidates, perfect_matches


def match_candidates(
    names: str | list[str] | None,
    file: Path | None,
    pm_only: bool,
    features: Matrix,
    annotation: Table,
    candidates: Path,
) -> None:
    wanted = read_gene_set(file, "".join(re.findall(r"(?i)\.gmt:(.*)", str(names)))) if file else names
    known = annotation.drop_duplicates("feature").set_index("feature")
    allowed = perfect_matches(features.features, known["probe_type"]) if pm_only else features.features
    every = allowed.to_frame(index=False, name="name").assign(feature=allowed)
    write_tsv(find_candidates(wanted, allowed, known["gene"]) if wanted else every, candidates)
