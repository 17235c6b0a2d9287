from genewinnow.pipeline.cohort import (
    cache_of,
    checked_files,
    has_downloads,
    require_outcome,
    source_of,
    studies_of,
)
from genewinnow.pipeline.downloads import forget_lost_downloads

SOURCE, STUDIES = source_of(settings), studies_of(settings)
# An input of every rule that reads files in the cache.
DOWNLOADS = OUT / "cohort/downloads.json" if has_downloads(settings) else []

if RUN.is_main:
    forget_lost_downloads(OUT)


rule download_series:
    input:
        simulated=[OUT / "simulated/truth.json"] if SIMULATED else [],
        own=lambda wildcards: checked_files(settings),
    output:
        files=OUT / "cohort/downloads.json",
    log:
        LOGS / "download_series.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(240),
    params:
        **given_to("download_series", source=SOURCE, studies=STUDIES, cache=cache_of(settings)),
    script:
        "../scripts/download_series.py"


checkpoint inventory:
    input:
        downloads=DOWNLOADS,
        table=GENE_TABLE if STUDIES else [],
        own=lambda wildcards: checked_files(settings),
    output:
        cohort=[*COHORT[:-1], directory(COHORT.expression)],
    log:
        LOGS / "inventory.log",
    threads: MAX_THREADS
    resources:
        mem_mb=growing(2500, per_input_mb=0 if SOURCE.chips else 5),
        runtime=growing(30, per_input_mb=0.01),
    params:
        **given_to(
            "inventory",
            source=SOURCE,
            studies=STUDIES,
            stamps=lambda wildcards: stamps(checked_files(settings)),
        ),
    script:
        "../scripts/inventory.py"


rule split_patients:
    input:
        outcome=lambda wildcards: require_outcome(settings),
        cohort=COHORT,
    output:
        split=SPLIT,
        balance=[] if settings.is_cv else shown(OUT / "split/balance.tsv", "balance", "Patients"),
    log:
        LOGS / "split.log",
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(5),
    params:
        **given_to("split_patients", design=settings.sampling.final),
    script:
        "../scripts/split_patients.py"


# Before the search, so that too few events stop a run early.
checkpoint draw_folds:
    input:
        cohort=COHORT,
        split=SPLIT,
    output:
        folds=OUT / "split/folds.tsv",
    log:
        LOGS / "draw_folds.log",
    priority: 3
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(5),
    params:
        **given_to("draw_folds", design=settings.sampling),
    script:
        "../scripts/draw_folds.py"


SPLIT_RESULTS = [*rules.split_patients.output, *rules.draw_folds.output]
