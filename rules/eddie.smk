from genewinnow.pipeline import eddie as eddie_jobs

EDDIE = OUT / "eddie" / "{stock}"
EDDIE_RESULTS = lambda _: expand(
    [EDDIE / "summary.json", EDDIE / "times.tsv"], stock=eddie_jobs.stocks(settings.eddie)
)


rule eddie_stock:
    input:
        prices=lambda wildcards: eddie_jobs.price_file(settings.eddie, wildcards.stock),
    output:
        summary=EDDIE / "summary.json",
        tables=[EDDIE / f"{name}.tsv" for name in ("runs", "rates", "signals", "convergence")],
        texts=[EDDIE / "best_tree.txt", EDDIE / "trees.txt"],
        pictures=shown(
            [EDDIE / f"{name}.png" for name in eddie_jobs.FIGURES], "eddie", "EDDIE", subcategory="{stock}"
        ),
        vectors=[EDDIE / f"{name}.svg" for name in eddie_jobs.FIGURES],
    log:
        LOGS / "eddie" / "{stock}.log",
    threads: ENGINE_THREADS
    resources:
        **GPU,
        mem_mb=growing(eddie_jobs.memory_mb(settings.eddie)),
        runtime=engine_minutes(settings, growing(eddie_jobs.minutes(settings.eddie))),
    params:
        **given_to("eddie_stock", settings=settings.eddie.model_dump(exclude={"prices"}), seed=settings.seed),
    script:
        "../scripts/eddie_stock.py"


rule eddie_time:
    input:
        prices=lambda wildcards: eddie_jobs.price_file(settings.eddie, wildcards.stock),
        results_first=EDDIE / "summary.json",
    output:
        table=EDDIE / "times.tsv",
        figure=[EDDIE / "times.png", EDDIE / "times.svg"],
    log:
        LOGS / "eddie" / "{stock}.times.log",
    threads: MAX_THREADS
    resources:
        **GPU,
        mem_mb=growing(eddie_jobs.memory_mb(eddie_jobs.as_timed(settings.eddie))),
        runtime=growing(eddie_jobs.minutes(eddie_jobs.as_timed(settings.eddie))),
    params:
        **given_to(
            "eddie_time",
            settings=settings.eddie.model_dump(exclude={"prices", "runs", "population"}),
            seed=settings.seed,
            device=settings.device,
        ),
    script:
        "../scripts/eddie_time.py"
