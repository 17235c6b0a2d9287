from genewinnow.simulate import CHIP_TYPES

if SIMULATED:

    rule simulate:
        output:
            mirror=directory(OUT / "simulated/geo"),
            layouts=[OUT / f"simulated/layouts/{chip_type}.CDF" for chip_type in CHIP_TYPES],
            truth=OUT / "simulated/truth.json",
        log:
            LOGS / "simulate.log",
        threads: min(MAX_THREADS, 4)
        resources:
            mem_mb=growing(1000),
            runtime=growing(20),
        params:
            **given_to("simulate", settings=settings.cohort.simulate, seed=settings.seed),
        script:
            "../scripts/simulate.py"

    rule compare_with_truth:
        input:
            truth=rules.simulate.output.truth,
            kept=OUT / "winnow/kept.tsv",
            usage=rules.summarise_passes.output.usage,
            chips=OUT / "qc/chips.tsv",
            scans=[OUT / "la" / name / "triplets.tsv" for name in SCANS.names],
        output:
            found=OUT / "simulated/found.tsv",
        log:
            LOGS / "compare_with_truth.log",
        threads: 1
        resources:
            mem_mb=growing(1000),
            runtime=growing(5),
        params:
            **given_to("compare_with_truth"),
        script:
            "../scripts/compare_with_truth.py"
