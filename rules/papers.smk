PAPER_RESULTS = [*LGP_RESULTS, EDDIE_RESULTS, TILES.results, FUJIYAMA.results]


rule studies_page:
    input:
        PAPER_RESULTS,
    output:
        page=OUT / "studies/report.html",
    log:
        LOGS / "studies_page.log",
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        **given_to(
            "studies_page",
            **settings.model_dump(include={"lgp", "eddie", "tiles", "fujiyama"}),
        ),
    script:
        "../scripts/studies_page.py"
