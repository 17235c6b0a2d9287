if settings.cohorts:

    rule pool_studies:
        input:
            cohort=COHORT,
            split=SPLIT,
            folds=rules.draw_folds.output.folds,
            out_of_fold=rules.gather_folds.output.out_of_fold,
        output:
            table=shown(OUT / "evaluate/cohorts.tsv", "cohorts", "Evidence"),
            summary=OUT / "evaluate/cohorts.json",
            figure=pictures(OUT / "evaluate/cohorts_forest", "cohorts", "Evidence"),
        log:
            LOGS / "evaluate/pool_studies.log",
        threads: 1
        resources:
            mem_mb=growing(1500),
            runtime=growing(10),
        params:
            **job("studies", headline=settings.models.headline, clinical=settings.clinical_columns),
        run:
            launch(locals())

    EVALUATE_RESULTS += rules.pool_studies.output
