from genewinnow.pipeline.trials import Folds

FOLDS = Folds(settings, CHIP_JOBS, PASSES)
FOLD = OUT / "cv/repeat_{repeat}/fold_{number}"
NEW_FOLD = {
    "cohort": COHORT,
    "cached": DOWNLOADS,
    "reference": CHIP_JOBS.fixed_reference,
    "layouts": CHIP_JOBS.rma_layouts,
    "candidates": CANDIDATES,
}
NEW_FOLD_SETTINGS = {
    "chips": CHIP_JOBS.rules,
    "learning": settings.learning,
    "rules": model_rules(settings),
    "seed": settings.seed,
}

if settings.is_cv:

    # Most of a fold's work uses one thread, so the folds run side by side.
    rule cross_validate:
        input:
            **NEW_FOLD,
            split=SPLIT,
            folds=rules.draw_folds.output.folds,
            given=MODELS[len(MODEL_NAMES) :],
        output:
            scores=[FOLD / "predictions.tsv", FOLD / "curves.json"],
            chosen=FOLD / "chosen.tsv",
            random=FOLD / "random_signatures.tsv",
        log:
            LOGS / "cv/repeat_{repeat}_fold_{number}.log",
        threads: FOLD_THREADS if PASSES.is_large else 1
        resources:
            **GPU,
            mem_mb=FOLDS.memory,
            runtime=FOLDS.minutes(5),
        params:
            **job(
                "folds",
                **NEW_FOLD_SETTINGS,
                gp=GP,
                headline=settings.models.headline,
                formulas=settings.evaluate.given,
                randoms=settings.evaluate.random_signatures,
            ),
        run:
            launch(locals())

    rule permute_fold:
        input:
            **NEW_FOLD,
            split=SPLIT,
            folds=rules.draw_folds.output.folds,
        output:
            scores=OUT / "cv/repeat_1/fold_{number}/permutations.tsv",
        log:
            LOGS / "cv/permute_fold_{number}.log",
        threads: 1
        resources:
            mem_mb=FOLDS.memory,
            runtime=FOLDS.minutes(2 * settings.permutations),
        params:
            **job(
                "permute",
                **NEW_FOLD_SETTINGS,
                gp=GP.model_dump(exclude={"grid", "tile", "generations", "passes"}),
                budget=settings.evaluate.budget,
                headline=settings.models.headline,
                count=settings.permutations,
                device="cpu",
            ),
        run:
            launch(locals())

    rule gather_folds:
        input:
            folds=rules.draw_folds.output.folds,
            tables=FOLDS.files("predictions.tsv"),
            curves=FOLDS.files("curves.json"),
            chosen=FOLDS.files("chosen.tsv"),
            fold_random=FOLDS.files("random_signatures.tsv"),
            compact=OUT / "model/compact.json",
            genes=ANNOTATION,
        output:
            out_of_fold=OUT / "evaluate/out_of_fold.tsv",
            random=OUT / "cv/random_signatures.tsv",
            features=OUT / "evaluate/stability.tsv",
            figure=pictures(OUT / "evaluate/stability", "stability", "Resampling"),
        log:
            LOGS / "cv/gather_folds.log",
        threads: 1
        resources:
            mem_mb=growing(1000, 15),
            runtime=growing(10),
        params:
            **job("gather", horizons=settings.horizons, repeats=settings.cv.repeats, simulated=SIMULATED),
        run:
            launch(locals())
