from genewinnow.pipeline.search import Passes, search_method

GP = METHOD.gp
PASSES = Passes(GP, OUT / "winnow", settings.gp.runs_per_job, on_gpu=bool(GPU))
TRAINING = {
    "training": MatrixFiles.under(OUT / "winnow/training"),
    "labels": OUT / "winnow/training/labels.tsv",
}
MODELS = [OUT / f"model/{name}.json" for name in settings.saved_models]


rule training_set:
    input:
        **FINAL_FOLD,
    output:
        **TRAINING,
    log:
        LOGS / "winnow/training_set.log",
    priority: 2
    threads: 1
    resources:
        mem_mb=growing(1000, 2),
        runtime=growing(10),
    params:
        **given_to("training_set", method=search_method(settings), seed=settings.seed),
    script:
        "../scripts/training_set.py"


rule evolve:
    input:
        **TRAINING,
        checked=CHECKED,
        previous=lambda wildcards: PASSES.counts_before(wildcards.stage),
        room=lambda wildcards: PASSES.require_room(RUN.runs_nothing_here),
    output:
        winners=OUT / "winnow/{stage}/winners/runs_{first}_to_{last}.tsv",
    log:
        LOGS / "winnow/{stage}_runs_{first}_to_{last}.log",
    priority: 2
    threads: ENGINE_THREADS if PASSES.is_large else 1  # or a short job would wait for all cores
    resources:
        **GPU,
        mem_mb=growing(1000 + PASSES.population_mb, 2.5),
        runtime=PASSES.minutes,
    params:
        **given_to(
            "evolve",
            objective=settings.learning.objective,
            gp=GP.model_dump(exclude={"passes"}),
            number=lambda wildcards: PASSES.stages[wildcards.stage].number,
            seed=settings.seed,
        ),
    script:
        "../scripts/evolve.py"


rule count_uses:
    input:
        winners=lambda wildcards: PASSES.winner_files(wildcards.stage),
    output:
        counts=OUT / "winnow/{stage}/counts.tsv",
    log:
        LOGS / "winnow/{stage}_count_uses.log",
    priority: 2
    threads: 1
    resources:
        mem_mb=growing(1000, 30),
        runtime=growing(10),
    params:
        **given_to("count_uses", step=lambda wildcards: PASSES.stages[wildcards.stage]),
    script:
        "../scripts/count_uses.py"


rule summarise_passes:
    input:
        counts=[OUT / "winnow" / name / "counts.tsv" for name in PASSES.names],
        training=TRAINING["training"],
        annotation=ANNOTATION,
    output:
        usage=[OUT / "winnow" / name / "usage.tsv" for name in PASSES.names],
        kept=OUT / "winnow/kept.tsv",
        funnel=OUT / "winnow/funnel.tsv",
        figure=pictures(OUT / "winnow/usage", "usage", "Winnowing"),
    log:
        LOGS / "winnow/summarise_passes.log",
    threads: 1
    resources:
        mem_mb=growing(2000),
        runtime=growing(10),
    params:
        **given_to("summarise_passes", simulated=SIMULATED),
    script:
        "../scripts/summarise_passes.py"


rule models:
    input:
        **FINAL_FOLD,
        preparer=PREPARER,
        given=GIVEN,
        annotation=ANNOTATION,
        # The default table comes with the first external cohort, which must change no model.
        table=GENE_TABLE if settings.gene_table.is_named else ancient(GENE_TABLE),
        first_winners=PASSES.winner_files(next(iter(PASSES.stages))),
        final_winners=PASSES.winner_files("final"),
    output:
        files=MODELS,
        inner_scores=OUT / "winnow/inner_scores.tsv",
        variants=OUT / "winnow/variants.tsv",
    log:
        LOGS / "winnow/models.log",
    priority: 2
    threads: 1
    resources:
        mem_mb=growing(2000, 3),
        runtime=growing(15, 0.02),
    params:
        **given_to(
            "models",
            method=METHOD.only("gp", "models", "simulated"),
            seed=settings.seed,
        ),
    script:
        "../scripts/models.py"


rule draw_models:
    input:
        models=[OUT / "model/paper.json", OUT / "model/compact.json"],
        genes=ANNOTATION,
    output:
        png=[OUT / "model/paper_tree.png", OUT / "model/compact_tree.png"],
        svg=[shown(OUT / f"model/{name}_tree.svg", "tree", "Models") for name in ("paper", "compact")],
    log:
        LOGS / "winnow/draw_models.log",
    threads: 1
    resources:
        mem_mb=growing(1000, 15),
        runtime=growing(10),
    params:
        **given_to("draw_models", simulated=SIMULATED),
    script:
        "../scripts/draw_models.py"


WINNOW_RESULTS = [*rules.summarise_passes.output, *rules.models.output, *rules.draw_models.output]
