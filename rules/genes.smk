from genewinnow.pipeline.genes import list_files, prior_files, set_files
from genewinnow.pipeline.search import candidate_file, gene_table_file

EXTERNAL_COHORTS = [OUT / f"external/{name}/cohort" for name in settings.evaluate.external]


rule fetch_gene_table:
    input:
        own=lambda wildcards: gene_table_file(settings),
    output:
        table=GENE_TABLE,
    log:
        LOGS / "genes/fetch_gene_table.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(30),
    params:
        **given_to(
            "fetch_gene_table",
            source=settings.gene_table,
            cache=cache_of(settings),
            stamps=lambda wildcards: stamps(gene_table_file(settings)),
        ),
    script:
        "../scripts/fetch_gene_table.py"


rule match_candidates:
    input:
        file=lambda wildcards: candidate_file(settings),
        features=FEATURES,
        annotation=ANNOTATION,
        table=GENE_TABLE if settings.gp.candidates else [],
        external=EXTERNAL_COHORTS if settings.gp.shared_with_external else [],
    output:
        candidates=OUT / "winnow/candidates.tsv",
    log:
        LOGS / "winnow/candidates.log",
    threads: 1
    resources:
        mem_mb=growing(1500, 0.5),
        runtime=growing(10),
    params:
        **given_to("match_candidates", names=settings.gp.candidates, pm_only=settings.pm_only),
    script:
        "../scripts/match_candidates.py"


rule resolve_given:
    input:
        files=lambda wildcards: list_files(settings),
        preparer=PREPARER,
        features=FEATURES,
        annotation=ANNOTATION,
        table=GENE_TABLE,
    output:
        resolved=OUT / "genes/given.json",
    log:
        LOGS / "genes/resolve_given.log",
    threads: 1
    resources:
        mem_mb=growing(1500, 0.5),
        runtime=growing(10),
    params:
        **given_to(
            "resolve_given",
            given=settings.evaluate.given,
            stamps=lambda wildcards: stamps(list_files(settings)),
        ),
    script:
        "../scripts/resolve_given.py"


rule resolve_gene_sets:
    input:
        files=lambda wildcards: set_files(settings),
        features=FEATURES,
        annotation=ANNOTATION,
        table=GENE_TABLE,
    output:
        resolved=OUT / "genes/sets.tsv",
    log:
        LOGS / "genes/resolve_gene_sets.log",
    threads: 1
    resources:
        mem_mb=growing(1500, 0.5),
        runtime=growing(10),
    params:
        **given_to(
            "resolve_gene_sets",
            given=settings.evaluate.gene_sets,
            stamps=lambda wildcards: stamps(set_files(settings)),
        ),
    script:
        "../scripts/resolve_gene_sets.py"


# It stops the run at a prior that has seen the cohort's patients.
rule resolve_prior:
    input:
        files=lambda wildcards: prior_files(settings),
        cohort=COHORT,
        split=SPLIT,
        features=FEATURES,
        annotation=ANNOTATION,
        table=GENE_TABLE,
    output:
        resolved=OUT / "genes/prior.tsv",
    log:
        LOGS / "genes/resolve_prior.log",
    threads: 1
    resources:
        mem_mb=growing(2000, 1),
        runtime=growing(15),
    params:
        **given_to(
            "resolve_prior", given=settings.prior, stamps=lambda wildcards: stamps(prior_files(settings))
        ),
    script:
        "../scripts/resolve_prior.py"


# In every run, so that the search has the same inputs with an external cohort as without.
rule check_overlap:
    input:
        features=FEATURES,
        candidates=CANDIDATES,
        external=EXTERNAL_COHORTS,
        given=GIVEN,
        sets=GENE_SETS,
    output:
        counts=OVERLAP,
    log:
        LOGS / "genes/check_overlap.log",
    priority: 3
    threads: 1
    resources:
        mem_mb=growing(1000),
        runtime=growing(10),
    params:
        **given_to("check_overlap"),
    script:
        "../scripts/check_overlap.py"


# What the questions and the report read of these.
GENE_RESULTS = [*filter(None, [GIVEN, GENE_SETS])]
