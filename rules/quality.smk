QC_FILES, QC_RESULTS = CHIP_JOBS.quality_files, CHIP_JOBS.reported_files


rule normalise_chips:
    input:
        cohort=COHORT,
        cached=DOWNLOADS,
        reference=OUT / "reference",
    output:
        batch=directory(OUT / "normalised/batch_{number}_of_{batches}"),
    log:
        LOGS / "chips/normalise_{number}_of_{batches}.log",
    wildcard_constraints:
        number=r"\d+",
        batches=r"\d+",
    threads: CHIP_THREADS
    resources:
        mem_mb=CHIP_JOBS.memory,
        runtime=growing(10 + (settings.chips.batch_size or 0) / 20),
    params:
        **given_to("normalise_chips", mask_radius=settings.chips.mask_radius),
    script:
        "../scripts/normalise_chips.py"


rule sample_quality:
    input:
        cohort=COHORT,
        features=FEATURES,
        batches=CHIP_JOBS.batches,
        annotation=ANNOTATION,
    output:
        table=OUT / "qc/samples.tsv",
        summary=OUT / "qc/summary.json",
    log:
        LOGS / "sample_quality.log",
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(15),
    params:
        **given_to("sample_quality"),
    script:
        "../scripts/sample_quality.py"


rule chip_quality:
    input:
        batches=CHIP_JOBS.batches,
        samples=OUT / "qc/samples.tsv",
    output:
        table=shown(OUT / "qc/chips.tsv", "chips", "Chips"),
        pictures=directory(OUT / "qc/pictures"),
        masks=directory(OUT / "qc/masks"),
        figure=pictures(OUT / "qc/deviations", "deviations", "Chips"),
    log:
        LOGS / "chips/quality.log",
    threads: 1
    resources:
        mem_mb=growing(600),
        runtime=growing(10),
    params:
        **given_to("chip_quality", simulated=SIMULATED),
    script:
        "../scripts/chip_quality.py"


rule draw_flaws:
    input:
        batches=CHIP_JOBS.batches,
    output:
        density=pictures(OUT / "qc/density_{chip_type}", "density", "Chips"),
        worst=pictures(OUT / "qc/worst_{chip_type}", "worst", "Chips"),
    log:
        LOGS / "chips/draw_flaws_{chip_type}.log",
    threads: 1
    resources:
        mem_mb=CHIP_JOBS.memory,
        runtime=growing(10),
    params:
        **given_to("draw_flaws", simulated=SIMULATED),
    script:
        "../scripts/draw_flaws.py"


rule input_quality:
    input:
        batches=CHIP_JOBS.batches,
        models=[OUT / f"model/{name}.json" for name in settings.model_names],
    output:
        table=OUT / "qc/inputs.tsv",
    log:
        LOGS / "chips/input_quality.log",
    threads: 1
    resources:
        mem_mb=CHIP_JOBS.memory,
        runtime=growing(10),
    params:
        **given_to("input_quality"),
    script:
        "../scripts/input_quality.py"


rule quality_page:
    input:
        results=QC_FILES,
        cohort=COHORT,
        features=FEATURES,
        samples=OUT / "qc/samples.tsv",
        summary=OUT / "qc/summary.json",
    output:
        page=OUT / "qc/report.html",
        components=OUT / "qc/components.png",
        distances=OUT / "qc/distances.png",
        expression=OUT / "qc/relative_log_expression.png",
    log:
        LOGS / "quality_page.log",
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(15),
    params:
        **given_to("quality_page", simulated=SIMULATED),
    script:
        "../scripts/quality_page.py"
