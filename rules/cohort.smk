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

if workflow.is_main_process:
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
        **job("download", source=SOURCE, studies=STUDIES, cache=cache_of(settings)),
    run:
        launch(locals())


checkpoint inventory:
    input:
        downloads=DOWNLOADS,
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
        **job(
            "studies_inventory" if STUDIES else "inventory",
            source=STUDIES or SOURCE,
            stamps=lambda wildcards: stamps(checked_files(settings)),
        ),
    run:
        launch(locals())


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
        **job(
            "split",
            limits=settings.outcome,
            halves=None if settings.is_cv else settings.split,
            seed=settings.seed,
        ),
    run:
        launch(locals())


# Before the search, so that too few events stop a run early.
checkpoint draw_folds:
    input:
        cohort=COHORT,
        split=SPLIT,
    output:
        folds=OUT / "split/folds.tsv",
    log:
        LOGS / "draw_folds.log",
    priority: 2
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(5),
    params:
        **job("split", rules=settings.cv, objective=settings.learning.objective, seed=settings.seed),
    run:
        launch(locals())


SPLIT_RESULTS = [*rules.split_patients.output, *(rules.draw_folds.output if settings.is_cv else [])]
