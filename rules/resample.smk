from genewinnow.config.evaluate import TRIAL_KINDS
from genewinnow.pipeline.trials import Trials

TRIALS = Trials(settings, OUT / "resample")

if not settings.is_cv:

    rule resample_batch:
        input:
            **NEW_FOLD,
            outcome=lambda wildcards: require_outcome(settings),
            sizing=FEATURES.values,  # a trial makes its own features
        output:
            scores=OUT / "resample/{kind}_{first}_to_{last}/scores.tsv",
            chosen=OUT / "resample/{kind}_{first}_to_{last}/chosen.tsv",
        log:
            LOGS / "resample/{kind}_{first}_to_{last}.log",
        wildcard_constraints:
            kind="|".join(TRIAL_KINDS),
        threads: FOLD_THREADS
        resources:
            **GPU,
            mem_mb=growing(2000 + TRIALS.passes.population_mb, 4),
            runtime=TRIALS.minutes,
        params:
            **job(
                "trials",
                **NEW_FOLD_SETTINGS | {"learning": search_learning(settings)},
                limits=settings.outcome,
                halves=settings.split,
                gp=TRIALS.passes.gp,
            ),
        run:
            launch(locals())

    rule summarise_repeats:
        input:
            trials=TRIALS.files("repeats", "scores.tsv"),
            chosen=TRIALS.files("repeats", "chosen.tsv"),
            genes=ANNOTATION,
        output:
            scores=OUT / "evaluate/repeats.tsv",
            summary=OUT / "evaluate/repeats_summary.tsv",
            features=OUT / "evaluate/stability.tsv",
            gene_table=OUT / "evaluate/stability_genes.tsv",
            spread_figure=pictures(OUT / "evaluate/repeats", "repeats", "Resampling"),
            figure=pictures(OUT / "evaluate/stability", "stability", "Resampling"),
        log:
            LOGS / "resample/summarise_repeats.log",
        threads: 1
        resources:
            mem_mb=growing(1000, 15),
            runtime=growing(10),
        params:
            **job("trial_summary", headline=settings.models.headline, simulated=SIMULATED),
        run:
            launch(locals())


rule summarise_permutations:
    input:
        trials=(
            FOLDS.files("permutations.tsv", 1)
            if settings.is_cv
            else TRIALS.files("permutations", "scores.tsv")
        ),
    output:
        scores=OUT / "evaluate/permutations.tsv",
        test=OUT / "evaluate/permutation_test.tsv",
        figure=pictures(OUT / "evaluate/permutations", "permutations", "Resampling"),
    log:
        LOGS / "resample/summarise_permutations.log",
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        **job("trial_summary", is_cv=settings.is_cv, simulated=SIMULATED),
    run:
        launch(locals())


RESAMPLE_RESULTS = [
    *(rules.gather_folds.output if settings.is_cv else []),
    *(rules.summarise_repeats.output if settings.evaluate.repeats else []),
    *(rules.summarise_permutations.output if settings.permutations else []),
]
