# The paper's experiment at full size: 251 breast tumours on HG-U133A and B chips (Miller et al. 2005).
# The download has been tested against a local server and a mirror folder, not against NCBI itself.
outdir: results/uppsala
design: split
seed: 1

cohort:
  geo: GSE3494
  columns: {sample: INDEX (ID), time: DSS TIME, event: DSS EVENT, age: age at diagnosis}
  time_unit: years
  layouts:
    HG-U133A:
      url: https://www.bioconductor.org/packages/3.18/data/annotation/src/contrib/hgu133acdf_2.18.0.tar.gz
      sha256: 865964787e1ce061f3ff03c8ae0ee3fbeb8f9cd0a6fc2ccb34625d48fe064a81
    HG-U133B:
      url: https://www.bioconductor.org/packages/3.18/data/annotation/src/contrib/hgu133bcdf_2.18.0.tar.gz
      sha256: 637fbe6bbf4cf515c961264e69c3b820f3d7b3cf8a127010718e95e16e218f36

outcome: {event_within: 6, event_free_for: 9.8}
split: {train_fraction: 0.5, balance: [tumor size, ER status, PgR status]}

gp:
  grid: [2560, 2048]
  tile: 256
  generations: 10
  passes: [{runs: 100, min_uses: 2}, {runs: 100, top: 8}]
