import re

from genewinnow.config.search import MODEL_NAMES
from genewinnow.pipeline.search import Passes, candidate_file, model_rules, search_learning, search_settings

GP = search_settings(settings)
PASSES = Passes(GP, OUT / "winnow", settings.gp.runs_per_job, on_gpu=bool(GPU))
TRAINING = {
    "training": MatrixFiles.under(OUT / "winnow/training"),
    "labels": OUT / "winnow/training/labels.tsv",
}
MODELS = [OUT / f"model/{name}.json" for name in (*MODEL_NAMES, *settings.evaluate.given)]


rule match_candidates:
    input:
        file=lambda wildcards: candidate_file(settings),
        features=FEATURES,
        annotation=ANNOTATION,
    output:
        candidates=OUT / "winnow/candidates.tsv",
    log:
        LOGS / "winnow/candidates.log",
    threads: 1
    resources:
        mem_mb=growing(1000, 0.5),
        runtime=growing(10),
    params:
        **job("candidates", names=settings.gp.candidates, pm_only=PM_ONLY),
    run:
        launch(locals())


rule training_set:
    input:
        **FINAL_FOLD,
    output:
        **TRAINING,
    log:
        LOGS / "winnow/training_set.log",
    threads: 1
    resources:
        mem_mb=growing(1000, 2),
        runtime=growing(10),
    params:
        **job("training", learning=search_learning(settings), seed=settings.seed),
    run:
        launch(locals())


rule evolve:
    input:
        **TRAINING,
        previous=lambda wildcards: PASSES.counts_before(wildcards.stage),
        room=lambda wildcards: PASSES.require_room(workflow.non_local_exec_or_dryrun),
    output:
        winners=OUT / "winnow/{stage}/winners/runs_{first}_to_{last}.tsv",
    log:
        LOGS / "winnow/{stage}_runs_{first}_to_{last}.log",
    threads: ENGINE_THREADS
    resources:
        **GPU,
        mem_mb=growing(1000 + PASSES.population_mb, 2.5),
        runtime=PASSES.minutes,
    params:
        **job(
            "passes",
            objective=settings.learning.objective,
            gp=GP.model_dump(exclude={"passes"}),
            number=lambda wildcards: PASSES.stages[wildcards.stage].number,
            seed=settings.seed,
        ),
    run:
        launch(locals())


rule count_uses:
    input:
        winners=lambda wildcards: PASSES.winner_files(wildcards.stage),
    output:
        counts=OUT / "winnow/{stage}/counts.tsv",
    log:
        LOGS / "winnow/{stage}_count_uses.log",
    threads: 1
    resources:
        mem_mb=growing(1000, 30),
        runtime=growing(10),
    params:
        **job("passes", step=lambda wildcards: PASSES.stages[wildcards.stage]),
    run:
        launch(locals())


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
        **job("funnel", simulated=SIMULATED),
    run:
        launch(locals())


rule models:
    input:
        **TRAINING,
        preparer=PREPARER,
        first_winners=PASSES.winner_files(next(iter(PASSES.stages))),
        final_winners=PASSES.winner_files("final"),
    output:
        files=MODELS[: len(MODEL_NAMES)],
        inner_scores=OUT / "winnow/inner_scores.tsv",
    log:
        LOGS / "winnow/models.log",
    threads: 1
    resources:
        mem_mb=growing(2000, 3),
        runtime=growing(15, 0.02),
    params:
        **job(
            "models",
            objective=settings.learning.objective,
            gp=GP,
            rules=model_rules(settings),
            simulated=SIMULATED,
            seed=settings.seed,
        ),
    run:
        launch(locals())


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
        **job("funnel", simulated=SIMULATED),
    run:
        launch(locals())


# Before the search, so that a wrong formula stops a run early.
rule given_model:
    input:
        **FINAL_FOLD,
        preparer=PREPARER,
    output:
        model=OUT / "model/{given}.json",
    log:
        LOGS / "given_{given}.log",
    wildcard_constraints:
        given="|".join(map(re.escape, settings.evaluate.given)) or "(?!)",
    priority: 1
    threads: 1
    resources:
        mem_mb=growing(1500),
        runtime=growing(5),
    params:
        **job(
            "given",
            formula=lambda wildcards: settings.evaluate.given[wildcards.given],
            learning=(
                settings.learning if "clinical" in settings.evaluate.given else search_learning(settings)
            ),
            seed=settings.seed,
        ),
    run:
        launch(locals())


WINNOW_RESULTS = [*rules.summarise_passes.output, *rules.models.output, *rules.draw_models.output]
