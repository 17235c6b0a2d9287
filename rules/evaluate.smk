# Before the search, so that a wrong column name in evaluate.clinical stops a run early.
rule fit_baselines:
    input:
        **FINAL_FOLD,
    output:
        scores=[OUT / "evaluate/baselines/predictions.tsv", OUT / "evaluate/baselines/curves.json"],
        covariates=OUT / "evaluate/baselines/covariates.tsv",
        summary=OUT / "evaluate/baselines/summary.json",
    log:
        LOGS / "evaluate/fit_baselines.log",
    priority: 1
    threads: 1
    resources:
        mem_mb=growing(1000, 3),
        runtime=growing(10, 0.02),
    params:
        **job(
            "baselines", learning=settings.learning, size=settings.models.compact_inputs, seed=settings.seed
        ),
    run:
        launch(locals())


JUDGED = {
    **FINAL_FOLD,
    "models": MODELS,
    "inner_scores": rules.models.output.inner_scores,
    "baselines": rules.fit_baselines.output.scores,
    "described": rules.fit_baselines.output.summary,
    "out_of_fold": rules.gather_folds.output.out_of_fold if settings.is_cv else [],
    "permutation_test": (
        rules.summarise_permutations.output.test if settings.is_cv and settings.permutations else []
    ),
}
JUDGED_SETTINGS = {
    "learning": settings.learning,
    "headline": settings.models.headline,
    "horizons": settings.horizons,
    "simulated": SIMULATED,
    "seed": settings.seed,
}


rule assess_models:
    input:
        **JUDGED,
        fold_random=rules.gather_folds.output.random if settings.is_cv else [],
    output:
        predictions=OUT / "evaluate/predictions.tsv",
        metrics=shown(OUT / "evaluate/metrics.tsv", "metrics", "Evidence"),
        verdict=shown(OUT / "evaluate/verdict.json", "verdict", "Evidence"),
        comparisons=OUT / "evaluate/comparisons.tsv",
        random=OUT / "evaluate/random_signatures.tsv",
        comparison_figure=pictures(OUT / "evaluate/comparison", "comparison", "Evidence"),
    log:
        LOGS / "evaluate/assess_models.log",
    threads: 1
    resources:
        mem_mb=growing(2000, 1),
        runtime=growing(15),
    params:
        **job("assess", **JUDGED_SETTINGS, randoms=settings.evaluate.random_signatures),
    run:
        launch(locals())


rule draw_exhibits:
    input:
        **JUDGED,
        genes=ANNOTATION,
    output:
        patients=shown(OUT / "evaluate/patients.tsv", "patients", "Evidence"),
        curves=shown(directory(OUT / "evaluate/curves"), "curves", "Curves", patterns=["{curve}.svg"]),
        calibration=[*exhibit("calibration"), OUT / "evaluate/calibration.png"],
        roc=exhibit("roc"),
        decision_curve=exhibit("decision_curve"),
        cox=exhibit("cox"),
        nomogram=exhibit("nomogram"),
        risk_scores=exhibit("risk_scores"),
    log:
        LOGS / "evaluate/draw_exhibits.log",
    threads: 1
    resources:
        mem_mb=growing(2000, 1),
        runtime=growing(15),
    params:
        **job("exhibits", **JUDGED_SETTINGS),
    run:
        launch(locals())


EVALUATE_RESULTS = [*rules.fit_baselines.output, *rules.assess_models.output, *rules.draw_exhibits.output]
