"""What the questions that follow a signature add to a study's time, on a real cohort of stomach cancers."""

import logging
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from genewinnow import Cohort, discover
from harness import print_table, real_data


def seconds(columns, **config):
    """Of CPU time, from the files to the saved results with their report."""
    stem, started = real_data() / "cohorts/panel/gastric_gse26901", time.process_time()
    columns = {"time": "time", "event": "event", "age": "age", **columns}
    cohort = Cohort.from_files(
        matrix=f"{stem}_expression.tsv.gz", clinical=f"{stem}_clinical.tsv", columns=columns
    )
    with TemporaryDirectory() as folder:
        discover(cohort, progress=False, max_threads=1, **config).save(Path(folder, "results"))
    return time.process_time() - started


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    genes, usual = real_data() / "genes", {"clinical": ["stage"], "horizon": 3}
    lists = {"proliferation": ["MKI67", "AURKA", "TOP2A"], "foxm1": "centred: [FOXM1]"}
    asked = {"given": lists, "subgroups": ["sex", "stage"], "gene_sets": str(genes / "hallmark.gmt")}
    plain = seconds({}, evaluate=usual | {"learning_curve": False})
    full = seconds(
        {"treatment": "chemotherapy"},
        evaluate=usual | asked,
        models={"benefit": True},
        genes={"table": str(genes / "hgnc.tsv.gz")},
    )
    print_table(
        ("none asked, s", "all asked, s", "ratio"), [(f"{plain:.0f}", f"{full:.0f}", f"{full / plain:.2f}")]
    )
