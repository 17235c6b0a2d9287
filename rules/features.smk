from genewinnow.pipeline.chips import ChipJobs

CHIP_JOBS = ChipJobs(settings, checkpoints)
REFERENCE_RULES = settings.chips.reference
CHIP_THREADS = min(MAX_THREADS, 4)  # more would mostly wait for Python's lock, or for the disk


rule download_reference:
    output:
        files=OUT / "cohort/reference_downloads.json",
    log:
        LOGS / "chips/download_reference.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(600),
    params:
        **given_to(
            "download_reference",
            series=REFERENCE_RULES.geo,
            mirror=settings.cohort.mirror,
            cache=settings.cache,
        ),
    script:
        "../scripts/download_reference.py"


rule fetch_layouts:
    input:
        cohort=COHORT,
        own=CHIP_JOBS.layout_files,
    output:
        folder=directory(OUT / "layouts"),
    log:
        LOGS / "chips/fetch_layouts.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=CHIP_JOBS.memory,
        runtime=growing(60),
    params:
        **given_to("fetch_layouts", layouts=CHIP_JOBS.layouts, cache=cache_of(settings)),
    script:
        "../scripts/fetch_layouts.py"


rule reference:
    input:
        cohort=COHORT,
        split=[] if REFERENCE_RULES.chips or REFERENCE_RULES.geo else CHIP_JOBS.split,
        downloads=rules.download_reference.output.files if REFERENCE_RULES.geo else [],
        cached=DOWNLOADS,
        own=CHIP_JOBS.reference_files,
        layouts=CHIP_JOBS.rma_layouts,
    output:
        folder=directory(OUT / "reference"),
    log:
        LOGS / "chips/reference.log",
    threads: CHIP_THREADS
    resources:
        mem_mb=CHIP_JOBS.memory,
        runtime=growing(20 if REFERENCE_RULES.from_training else 120, per_input_mb=0.01),
    params:
        **given_to("reference", rules=REFERENCE_RULES, probe_sets=settings.chips.has_probe_sets),
    script:
        "../scripts/reference.py"


rule features:
    input:
        cohort=COHORT,
        cached=DOWNLOADS,
        split=CHIP_JOBS.split,
        reference=CHIP_JOBS.reference,
    output:
        matrix=FEATURES,
        preparer=PREPARER,
        references=directory(OUT / "features/references") if STUDIES else [],
    log:
        LOGS / "features.log",
    priority: 2
    threads: CHIP_THREADS
    resources:
        mem_mb=CHIP_JOBS.memory,
        runtime=growing(30, per_input_mb=0.005),
    params:
        **given_to("features", chips=METHOD.chips),
    script:
        "../scripts/features.py"


rule fetch_annotation:
    input:
        cohort=COHORT,
        own=CHIP_JOBS.annotation_files,
    output:
        sources=OUT / "features/annotation_sources.json",
    log:
        LOGS / "fetch_annotation.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(60),
    params:
        **given_to(
            "fetch_annotation",
            layouts=CHIP_JOBS.layouts,
            genes=settings.cohort.annotation,
            mirror=SOURCE.mirror if SOURCE.geo else None,
            cache=cache_of(settings),
        ),
    script:
        "../scripts/fetch_annotation.py"


rule annotate:
    input:
        cohort=COHORT,
        sources=rules.fetch_annotation.output.sources,
    output:
        annotation=ANNOTATION,
    log:
        LOGS / "annotate.log",
    threads: 1
    resources:
        mem_mb=CHIP_JOBS.memory,
        runtime=growing(15),
    params:
        **given_to("annotate", probe_sets=settings.chips.has_probe_sets),
    script:
        "../scripts/annotate.py"
