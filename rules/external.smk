from genewinnow.pipeline.external import ExternalJobs

EXTERNAL_JOBS = ExternalJobs(settings)
EXTERNAL_RESULTS = EXTERNAL_JOBS.results()
EXTERNAL = OUT / "external/{external}"


rule download_external:
    input:
        own=EXTERNAL_JOBS.own_files,
    output:
        files=EXTERNAL / "downloads.json",
    log:
        LOGS / "external/{external}_download.log",
    priority: 1
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(240),
    params:
        **job("download", source=EXTERNAL_JOBS.source, cache=settings.cache),
    run:
        launch(locals())


# Before the search, so that a wrong column or platform stops a run early.
rule read_external:
    input:
        downloads=EXTERNAL_JOBS.downloads,
        own=EXTERNAL_JOBS.own_files,
        cohort=COHORT,
        features=FEATURES,
        preparer=PREPARER,
        genes=ANNOTATION,
        split=SPLIT,
    output:
        folder=directory(EXTERNAL / "cohort"),
    log:
        LOGS / "external/{external}_read.log",
    priority: 1
    threads: CHIP_THREADS
    resources:
        mem_mb=growing(2500, 3),
        runtime=growing(30),
    params:
        **job(
            "read_external",
            source=EXTERNAL_JOBS.source,
            scale=lambda wildcards: settings.evaluate.external[wildcards.external].scale,
            study=lambda wildcards: settings.evaluate.external[wildcards.external].study,
            limits=settings.outcome,
            is_cv=settings.is_cv,
            stamps=lambda wildcards: stamps(EXTERNAL_JOBS.own_files(wildcards)),
        ),
    run:
        launch(locals())


rule evaluate_external:
    input:
        **FINAL_FOLD,
        folder=rules.read_external.output.folder,
        cached=EXTERNAL_JOBS.downloads,
        preparer=PREPARER,
        models=MODELS,
        inner_scores=rules.models.output.inner_scores,
    output:
        predictions=EXTERNAL / "predictions.tsv",
        metrics=shown(EXTERNAL / "metrics.tsv", "external", "External cohorts", subcategory="{external}"),
        comparisons=EXTERNAL / "comparisons.tsv",
        calibration_table=EXTERNAL / "calibration.tsv",
        curve_table=EXTERNAL / "kaplan_meier.tsv",
        summary=EXTERNAL / "summary.json",
        figure=pictures(EXTERNAL / "kaplan_meier", "external", "External cohorts", subcategory="{external}"),
        calibration_figure=pictures(
            EXTERNAL / "calibration", "calibration", "External cohorts", subcategory="{external}"
        ),
    log:
        LOGS / "external/{external}_evaluate.log",
    threads: CHIP_THREADS
    resources:
        mem_mb=growing(2000, 5),
        runtime=growing(30, 0.02),
    params:
        **job(
            "external",
            learning=settings.learning,
            scale=lambda wildcards: settings.evaluate.external[wildcards.external].scale,
            headline=settings.models.headline,
            horizons=settings.horizons,
            size=settings.models.compact_inputs,
            simulated=SIMULATED,
            seed=settings.seed,
        ),
    run:
        launch(locals())
