from genewinnow.pipeline.folds import FOLD_FILES, Folds

FOLDS = Folds(settings, CHIP_JOBS)
NEW_FOLD = {
    "cohort": COHORT,
    "cached": DOWNLOADS,
    "reference": CHIP_JOBS.fixed_reference,
    "layouts": CHIP_JOBS.rma_layouts,
    "candidates": CANDIDATES,
    "prior": PRIOR,
    "checked": CHECKED,
    "split": SPLIT,
    "folds": rules.draw_folds.output.folds,
}


# A fold of the cross-validation, or a repeat of the split. Most of its work uses one thread.
rule cross_validate:
    input:
        **NEW_FOLD,
        given=GIVEN,
    output:
        files=[OUT / "cv/repeat_{repeat}/fold_{number}" / name for name in FOLD_FILES],
    log:
        LOGS / "cv/repeat_{repeat}_fold_{number}.log",
    priority: 1
    threads: FOLD_THREADS if FOLDS.passes.is_large else 1
    resources:
        **GPU,
        mem_mb=FOLDS.memory,
        runtime=FOLDS.minutes(5),
    params:
        **given_to("cross_validate", method=settings.fold_method, randoms=settings.evaluate.random_signatures),
    script:
        "../scripts/cross_validate.py"


# Each round of permutations goes on with the tests whose answer is not yet clear.
checkpoint plan_permutations:
    input:
        **FINAL_FOLD,
        committee=OUT / "model/committee.json",
        earlier=lambda wildcards: FOLDS.plans_before(int(wildcards.round)),
        trials=lambda wildcards: FOLDS.trials_before(int(wildcards.round)),
    output:
        plan=OUT / "cv/permutations/round_{round}/plan.json",
    log:
        LOGS / "cv/plan_permutations_{round}.log",
    priority: 2
    threads: 1
    resources:
        mem_mb=growing(1500, 3),
        runtime=growing(10, 0.02),
    params:
        **given_to(
            "plan_permutations",
            method=METHOD.only(),
            wanted=settings.evaluate.permutations,
            seed=settings.seed,
        ),
    script:
        "../scripts/plan_permutations.py"


rule permute:
    input:
        **NEW_FOLD,
        plan=rules.plan_permutations.output.plan,
    output:
        trials=OUT / "cv/permutations/round_{round}/repeat_{repeat}.tsv",
    log:
        LOGS / "cv/permute_{round}_{repeat}.log",
    priority: 2
    threads: 1
    resources:
        mem_mb=FOLDS.memory,
        runtime=FOLDS.minutes(300 + (settings.evaluate.permutations or 0)),
    params:
        **given_to(
            "permute",
            method=METHOD.model_dump(
                exclude={"gp": {"grid", "tile", "generations", "passes"}, "given": True}
            ),
            design=settings.sampling,
            budget=settings.evaluate.budget,
            device="cpu",
        ),
    script:
        "../scripts/permute.py"
