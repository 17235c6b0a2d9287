from genewinnow.pipeline.report import reported_settings


rule write_report:
    input:
        results=[
            *EVALUATE_RESULTS,
            *SPLIT_RESULTS,
            *WINNOW_RESULTS,
            *MODELS,
            *expand(rules.evaluate_external.output, external=settings.evaluate.external),
            *RESAMPLE_RESULTS,
            *LA_RESULTS,
            *COHORT,
            ANNOTATION,
            *(rules.compare_with_truth.output if SIMULATED else []),
        ],
        quality=QC_RESULTS,
        reference=CHIP_JOBS.reference,  # holds the averages of a probe model's inputs
    output:
        page=shown(OUT / "report.html", "page", "Evidence"),
        workbook=shown(OUT / "tables.xlsx", "tables", "Evidence"),
    log:
        LOGS / "report.log",
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        **job("report", config=reported_settings(settings)),
    run:
        launch(locals())
