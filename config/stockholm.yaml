# UNTRIED: this config has never been run on the real series, and its column names are unconfirmed.
# The paper's own check: a model from Uppsala (GSE3494), frozen, then tested on Stockholm (GSE1456).
# Both use just their HG-U133A chips, which hold the paper's three probes. To add the B chips, remove
# `platforms` from both, and pair Stockholm's with `columns.sample` and `id_pattern` (see docs/input.md).
outdir: results/stockholm
design: split
seed: 1

cohort:
  geo: GSE3494
  platforms: [GPL96]
  columns: {sample: INDEX (ID), time: DSS TIME, event: DSS EVENT, age: age at diagnosis}
  layouts:
    HG-U133A:
      url: https://www.bioconductor.org/packages/3.18/data/annotation/src/contrib/hgu133acdf_2.18.0.tar.gz
      sha256: 865964787e1ce061f3ff03c8ae0ee3fbeb8f9cd0a6fc2ccb34625d48fe064a81

split: {balance: [tumor size, ER status, PgR status]}

evaluate:
  given: {published: published}
  external:
    stockholm:
      cohort:
        geo: GSE1456
        use: chips
        platforms: [GPL96]
        columns: {time: SURV_DEATH, event: DEATH_BC}
