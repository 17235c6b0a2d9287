from genewinnow.pipeline.association import ScanFiles, block_threads, job_minutes

SCANS = ScanFiles(settings, checkpoints)
SCAN = OUT / "la/{scan}"
SCAN_PLAN = [SCAN / "work" / name for name in ("plan.json", "members.tsv", "scores.npy", "bundles.npy")]


wildcard_constraints:
    scan=SCANS.pattern,


# A scan that waits for the GP has its names checked first, so that a slip does not show an hour later.
rule la_check:
    input:
        unpack(SCANS.data),
    output:
        checked=touch(SCAN / "work/checked"),
    log:
        LOGS / "la/{scan}/check.log",
    priority: 50
    threads: 1
    resources:
        mem_mb=growing(1500, 2),
        runtime=growing(10),
    params:
        **given_to("la_check", settings=SCANS.scan),
    script:
        "../scripts/la_check.py"


checkpoint la_plan:
    input:
        unpack(SCANS.data),
        unpack(SCANS.winnowing),
    output:
        work=SCAN_PLAN,
    log:
        LOGS / "la/{scan}/plan.log",
    priority: 50
    threads: 1
    resources:
        mem_mb=growing(1500, 2),
        runtime=growing(10, 0.01),
    params:
        **given_to(
            "la_plan",
            settings=SCANS.scan,
            **settings.la.model_dump(include={"winnowed_limit", "max_triplets", "triplets_per_job"}),
        ),
    script:
        "../scripts/la_plan.py"


rule la_block:
    input:
        work=SCAN_PLAN,
    output:
        hits=SCAN / "work/block_{block}.npy",
    log:
        LOGS / "la/{scan}/block_{block}.log",
    threads: block_threads(ENGINE_THREADS)
    resources:
        **GPU,
        mem_mb=growing(1000 + settings.la.top // 250, 2),
        runtime=engine_minutes(settings, job_minutes),
    params:
        **given_to("la_block", top=settings.la.top),
    script:
        "../scripts/la_block.py"


rule la_results:
    input:
        unpack(SCANS.data),
        work=SCAN_PLAN,
        blocks=SCANS.blocks,
    output:
        files=[
            SCAN / "triplets.tsv",
            SCAN / "summary.json",
            shown(
                directory(SCAN / "plots"),
                "association",
                "Liquid Association",
                patterns=["{figure}.svg"],
                subcategory="{scan}",
            ),
        ],
    log:
        LOGS / "la/{scan}/results.log",
    threads: 1
    resources:
        mem_mb=growing(1500 + settings.la.top // 500, 1),
        runtime=growing(15 + settings.la.top // 20000),
    params:
        **given_to(
            "la_results",
            settings=SCANS.scan,
            top=settings.la.top,
            drawn=settings.la.plots,
            simulated=SIMULATED,
        ),
    script:
        "../scripts/la_results.py"


LA_RESULTS = expand(rules.la_results.output, scan=SCANS.names)


rule la_page:
    input:
        results=LA_RESULTS,
    output:
        page=OUT / "la/report.html",
        genes=OUT / "la/genes.tsv",
    log:
        LOGS / "la/page.log",
    threads: 1
    resources:
        mem_mb=growing(1500 + settings.la.top // 200),
        runtime=growing(10),
    params:
        **given_to("la_page", scans=SCANS.names, simulated=SIMULATED),
    script:
        "../scripts/la_page.py"
