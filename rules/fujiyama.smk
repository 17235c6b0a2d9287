from genewinnow.pipeline.fujiyama import FujiyamaJobs

FUJIYAMA = FujiyamaJobs(settings.fujiyama, OUT / "fujiyama")


rule climb_fujiyama:
    output:
        runs=OUT / "fujiyama/parts/{crossover}-{first}-to-{last}.tsv",
    log:
        LOGS / "fujiyama/{crossover}-{first}-to-{last}.log",
    threads: ENGINE_THREADS
    resources:
        **GPU,
        mem_mb=growing(FUJIYAMA.weight_mb),
        runtime=engine_minutes(settings, growing(60)),
    params:
        **given_to("climb_fujiyama", search=FUJIYAMA.weight_search, seed=settings.seed),
    script:
        "../scripts/climb_fujiyama.py"


rule summarise_fujiyama:
    input:
        parts=FUJIYAMA.parts,
    output:
        runs=OUT / "fujiyama/runs.tsv",
        medians=OUT / "fujiyama/times.tsv",
        summary=OUT / "fujiyama/summary.json",
        figure=[
            shown(OUT / "fujiyama/times.png", "fujiyama_times", "Genetic algorithm"),
            OUT / "fujiyama/times.svg",
        ],
    log:
        LOGS / "fujiyama/times.log",
    threads: 1
    resources:
        mem_mb=growing(500, per_input_mb=10),
        runtime=growing(15),
    params:
        **given_to(
            "summarise_fujiyama",
            cut_off=settings.fujiyama.generations,
            goal=settings.fujiyama.goal,
            bootstrap=settings.fujiyama.bootstrap,
            seed=settings.seed,
        ),
    script:
        "../scripts/summarise_fujiyama.py"


rule time_mutation:
    output:
        table=OUT / "fujiyama/mutation_speed.tsv",
        figure=multiext(str(OUT / "fujiyama/mutation_speed"), ".png", ".svg"),
    log:
        LOGS / "fujiyama/mutation_speed.log",
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(5),
    params:
        **given_to("time_mutation"),
    script:
        "../scripts/time_mutation.py"


rule evolve_tile_sets:
    output:
        runs=OUT / "fujiyama/assembly/{target}/runs.tsv",
        history=OUT / "fujiyama/assembly/{target}/history.tsv",
        figure=[
            shown(OUT / "fujiyama/assembly/{target}/progress.png", "fujiyama_assembly", "Genetic algorithm"),
            OUT / "fujiyama/assembly/{target}/progress.svg",
        ],
    log:
        LOGS / "fujiyama/assembly/{target}.log",
    threads: ENGINE_THREADS
    resources:
        **GPU,
        mem_mb=growing(FUJIYAMA.assembly_mb),
        runtime=engine_minutes(settings, growing(60)),
    params:
        **given_to(
            "evolve_tile_sets",
            search=settings.fujiyama.assembly.model_dump(exclude={"targets"}),
            wanted=FUJIYAMA.target,
            runs_at_once=settings.fujiyama.runs_per_job,
            seed=settings.seed,
        ),
    script:
        "../scripts/evolve_tile_sets.py"
