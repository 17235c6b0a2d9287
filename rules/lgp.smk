from genewinnow.pipeline import lgp as lgp_jobs

LGP = OUT / "lgp"
LGP_PROBLEM = LGP / "{problem}"
LGP_TIMED = settings.lgp.compare_backends
LGP_RESULTS = [
    LGP / "trials.tsv",
    lambda _: lgp_jobs.results(settings.lgp, LGP, "backends.tsv") if LGP_TIMED else [],
]


rule lgp_download:
    output:
        table=LGP_PROBLEM / "downloaded_table",
    log:
        LOGS / "lgp" / "download_{problem}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(30),
    params:
        **given_to(
            "lgp_download",
            address=lambda wildcards: getattr(settings.lgp, wildcards.problem),
            cache=settings.cache,
        ),
    script:
        "../scripts/lgp_download.py"


rule lgp_problem:
    input:
        table=lambda wildcards: lgp_jobs.table_file(settings.lgp, wildcards.problem, LGP),
    output:
        trials=LGP_PROBLEM / "trials.tsv",
        summary=LGP_PROBLEM / "summary.tsv",
        convergence=LGP_PROBLEM / "convergence.tsv",
        program=LGP_PROBLEM / "best_program.txt",
        pictures=shown(
            [LGP_PROBLEM / "convergence.png", LGP_PROBLEM / "textures.png"],
            "lgp",
            "Linear GP",
            subcategory="{problem}",
        ),
        vectors=[LGP_PROBLEM / "convergence.svg", LGP_PROBLEM / "textures.svg"],
    log:
        LOGS / "lgp" / "{problem}.log",
    threads: ENGINE_THREADS
    resources:
        **GPU,
        mem_mb=growing(lgp_jobs.memory_mb(settings.lgp), per_input_mb=40),
        runtime=engine_minutes(settings, growing(lgp_jobs.minutes(settings.lgp), per_input_mb=10)),
    params:
        **given_to(
            "lgp_problem",
            settings=lambda wildcards: lgp_jobs.settings_of(settings.lgp, wildcards.problem),
            seed=settings.seed,
        ),
    script:
        "../scripts/lgp_problem.py"


rule lgp_time:
    input:
        table=lambda wildcards: lgp_jobs.table_file(settings.lgp, wildcards.problem, LGP),
        results_first=LGP_PROBLEM / "trials.tsv",
    output:
        ratios=LGP_PROBLEM / "backends.tsv",
        picture=shown(LGP_PROBLEM / "backends.png", "lgp_backends", "Linear GP", subcategory="{problem}"),
        vector=LGP_PROBLEM / "backends.svg",
    log:
        LOGS / "lgp" / "time_{problem}.log",
    threads: MAX_THREADS
    resources:
        **GPU,
        mem_mb=growing(lgp_jobs.memory_mb(settings.lgp), per_input_mb=40),
        runtime=growing(4 * lgp_jobs.minutes(settings.lgp), per_input_mb=40),
    params:
        **given_to(
            "lgp_time",
            settings=lambda wildcards: lgp_jobs.settings_of(settings.lgp, wildcards.problem),
            seed=settings.seed,
            device=settings.device,
        ),
    script:
        "../scripts/lgp_time.py"


rule lgp_gather:
    input:
        each_trials=lambda _: lgp_jobs.results(settings.lgp, LGP, "trials.tsv"),
        each_summary=lambda _: lgp_jobs.results(settings.lgp, LGP, "summary.tsv"),
    output:
        trials=LGP / "trials.tsv",
        summary=LGP / "summary.tsv",
    log:
        LOGS / "lgp" / "gather.log",
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(5),
    params:
        **given_to("lgp_gather"),
    script:
        "../scripts/lgp_gather.py"
