from genewinnow.config.search import MODEL_NAMES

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
        **job("normalise", mask_radius=settings.chips.mask_radius),
    run:
        launch(locals())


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
        **job("sample_quality"),
    run:
        launch(locals())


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
        **job("quality", simulated=SIMULATED),
    run:
        launch(locals())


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
        **job("quality", simulated=SIMULATED),
    run:
        launch(locals())


rule input_quality:
    input:
        batches=CHIP_JOBS.batches,
        models=[OUT / f"model/{name}.json" for name in (*MODEL_NAMES, *settings.evaluate.given)],
    output:
        table=OUT / "qc/inputs.tsv",
    log:
        LOGS / "chips/input_quality.log",
    threads: 1
    resources:
        mem_mb=CHIP_JOBS.memory,
        runtime=growing(10),
    params:
        **job("input_quality"),
    run:
        launch(locals())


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
        **job("quality_page", simulated=SIMULATED),
    run:
        launch(locals())
