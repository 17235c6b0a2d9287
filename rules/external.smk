from genewinnow.pipeline.external import ExternalJobs

EXTERNAL_JOBS = ExternalJobs(settings)
EXTERNAL = OUT / "external/{external}"


rule download_external:
    input:
        own=EXTERNAL_JOBS.own_files,
    output:
        files=EXTERNAL / "downloads.json",
    log:
        LOGS / "external/{external}_download.log",
    priority: 3
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(240),
    params:
        **given_to("download_external", source=EXTERNAL_JOBS.source, cache=settings.cache),
    script:
        "../scripts/download_external.py"


rule read_external:
    input:
        **FINAL_FOLD | {"candidates": []},  # which may rest on this job
        table=GENE_TABLE,
        downloads=EXTERNAL_JOBS.downloads,
        own=EXTERNAL_JOBS.own_files,
        preparer=PREPARER,
        genes=ANNOTATION,
    output:
        folder=directory(EXTERNAL / "cohort"),
    log:
        LOGS / "external/{external}_read.log",
    priority: 3
    threads: CHIP_THREADS
    resources:
        mem_mb=growing(2500, 3),
        runtime=growing(30),
    params:
        **given_to(
            "read_external",
            rules=EXTERNAL_JOBS.rules,
            method=METHOD.only(),
            seed=settings.seed,
            limits=settings.outcome,
            stamps=lambda wildcards: stamps(EXTERNAL_JOBS.own_files(wildcards)),
        ),
    script:
        "../scripts/read_external.py"


rule evaluate_external:
    input:
        **FINAL_FOLD,
        folder=rules.read_external.output.folder,
        overlap=OVERLAP,
        cached=EXTERNAL_JOBS.downloads,
        preparer=PREPARER,
        genes=ANNOTATION,
        table=GENE_TABLE,
        models=MODELS,
        inner_scores=rules.models.output.inner_scores,
    output:
        predictions=EXTERNAL / "predictions.tsv",
        metrics=shown(EXTERNAL / "metrics.tsv", "external", "External cohorts", subcategory="{external}"),
        comparisons=EXTERNAL / "comparisons.tsv",
        calibration_table=EXTERNAL / "calibration.tsv",
        curve_table=EXTERNAL / "kaplan_meier.tsv",
        tables=expand(
            EXTERNAL / "{name}.tsv",
            name=["patients", "cox", "decision_curve", "combined_calibration"],
            allow_missing=True,
        ),
        recalibrated=directory(EXTERNAL / "recalibrated"),
        combined_figure=pictures(
            EXTERNAL / "combined_calibration", "calibration", "External cohorts", subcategory="{external}"
        ),
        decision_figure=pictures(
            EXTERNAL / "decision_curve", "decision_curve", "External cohorts", subcategory="{external}"
        ),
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
        **given_to(
            "evaluate_external",
            settings=settings.reported("la"),
            method=METHOD.only(),
            seed=settings.seed,
        ),
    script:
        "../scripts/evaluate_external.py"


EXTERNAL_RESULTS = expand(rules.evaluate_external.output, external=settings.evaluate.external)
