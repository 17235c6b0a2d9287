from genewinnow.config.questions import asked

EVALUATE = OUT / "evaluate"
# What each setting adds to the evidence: its tables, and its figure.
EXTRAS = {
    "stability": (["stability.tsv"], settings.sampling.searched_repeats),
    "repeats": (["repeats.tsv", "repeats_summary.tsv"], settings.sampling.repeats),
    "permutations": (["permutations.tsv", "permutation_test.tsv"], settings.permutes),
    "cohorts_forest": (["cohorts.tsv", "cohorts.json"], settings.cohorts),
}
EXTRAS = {figure: tables for figure, (tables, is_wanted) in EXTRAS.items() if is_wanted}
QUESTION_TABLES = [f"{table}.tsv" for question in asked(settings) for table in question.tables]
QUESTION_FIGURES = [figure for question in asked(settings) for figure in question.figures]
DRAWN_TABLES = ("roc", "decision_curve", "cox", "nomogram", "risk_scores")


# Before the search, so that a wrong name in evaluate.clinical stops a run early.
rule fit_baselines:
    input:
        **FINAL_FOLD,
    output:
        scores=[EVALUATE / "baselines/predictions.tsv", EVALUATE / "baselines/curves.json"],
        covariates=EVALUATE / "baselines/covariates.tsv",
        summary=EVALUATE / "baselines/summary.json",
    log:
        LOGS / "evaluate/fit_baselines.log",
    priority: 3
    threads: 1
    resources:
        mem_mb=growing(1000, 3),
        runtime=growing(10, 0.02),
    params:
        **given_to(
            "fit_baselines",
            method=METHOD.only(),
            subgroups=settings.evaluate.subgroups,
            size=settings.models.fixed_inputs,
            seed=settings.seed,
        ),
    script:
        "../scripts/fit_baselines.py"


rule assess_models:
    input:
        **FINAL_FOLD,
        folds=rules.draw_folds.output.folds,
        annotation=ANNOTATION,
        genes=GENE_RESULTS,
        models=MODELS,
        variants=rules.models.output.variants,
        baselines=rules.fit_baselines.output.scores,
        described=rules.fit_baselines.output.summary,
        tested=FOLDS.results,
        permuted=FOLDS.trials,
    output:
        verdict=shown(EVALUATE / "verdict.json", "verdict", "Evidence"),
        metrics=shown(EVALUATE / "metrics.tsv", "metrics", "Evidence"),
        patients=shown(EVALUATE / "patients.tsv", "patients", "Evidence"),
        scores=[EVALUATE / "predictions.tsv", EVALUATE / "out_of_fold.tsv"],
        tables=[
            EVALUATE / f"{name}.tsv"
            for name in ("comparisons", "random_signatures", "calibration", *DRAWN_TABLES)
        ],
        extras=[EVALUATE / name for tables in (*EXTRAS.values(), QUESTION_TABLES) for name in tables],
    log:
        LOGS / "evaluate/assess_models.log",
    priority: 1
    threads: 1
    resources:
        mem_mb=growing(2000, 2),
        runtime=growing(15),
    params:
        **given_to(
            "assess_models", settings=settings.reported("la"), method=METHOD.only(), seed=settings.seed
        ),
    script:
        "../scripts/assess_models.py"


rule draw_figures:
    input:
        evidence=rules.assess_models.output,
        others=[*COHORT, *SPLIT_RESULTS, *MODELS, ANNOTATION],
    output:
        vectors=[
            shown(EVALUATE / f"{name}.svg", name, "Evidence")
            for name in ("flow", *DRAWN_TABLES, *QUESTION_FIGURES)
        ],
        both=[
            file
            for name in ("comparison", "calibration", *EXTRAS)
            for file in pictures(EVALUATE / name, name, "Evidence")
        ],
    log:
        LOGS / "evaluate/draw_figures.log",
    priority: 1
    threads: 1
    resources:
        mem_mb=growing(2000, 1),
        runtime=growing(15),
    params:
        **given_to("draw_figures", settings=settings.reported("la")),
    script:
        "../scripts/draw_figures.py"


use rule draw_figures as draw_curves with:
    output:
        curves=shown(directory(EVALUATE / "curves"), "curves", "Curves", patterns=["{curve}.svg"]),
    log:
        LOGS / "evaluate/draw_curves.log",


EVIDENCE = [*rules.fit_baselines.output, *rules.assess_models.output]
FIGURES = [*rules.draw_figures.output, *rules.draw_curves.output]
EVALUATE_RESULTS = [*EVIDENCE, *FIGURES]
