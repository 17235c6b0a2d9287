REPORTED = [
    *EVIDENCE,
    *SPLIT_RESULTS,
    *WINNOW_RESULTS,
    *MODELS,
    *EXTERNAL_RESULTS,
    *expand(rules.read_external.output, external=settings.evaluate.external),
    *LA_RESULTS,
    *COHORT,
    ANNOTATION,
    *filter(None, [CANDIDATES, GIVEN, PRIOR]),
    *(rules.compare_with_truth.output if SIMULATED else []),
]


# While the figures are drawn.
rule write_workbook:
    input:
        results=REPORTED,
        quality=QC_RESULTS,
        reference=CHIP_JOBS.reference,
    output:
        workbook=shown(OUT / "tables.xlsx", "tables", "Evidence"),
    log:
        LOGS / "workbook.log",
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        **given_to("write_workbook", settings=settings.reported()),
    script:
        "../scripts/write_workbook.py"


rule write_report:
    input:
        results=[*REPORTED, *FIGURES, *rules.write_workbook.output],
        quality=QC_RESULTS,
        reference=CHIP_JOBS.reference,  # holds the averages of a probe model's inputs
    output:
        page=shown(OUT / "report.html", "page", "Evidence"),
        summary=OUT / "summary.txt",
        record=OUT / "settings.yaml",
    log:
        LOGS / "report.log",
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        **given_to("write_report", settings=settings.reported()),
    script:
        "../scripts/write_report.py"
