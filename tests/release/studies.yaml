# A config of the release, on two simulated studies.
outdir: results
design: cv
cv: {folds: 2}
gp: {grid: [16, 16], tile: 8, generations: 2}
la: {top: 5, plots: 0}
evaluate: {permutations: 2, random_signatures: 19}
cohorts:
  own: {matrix: simulated_own.tsv, clinical: simulated_own_clinical.tsv, columns: {time: years, event: died}}
  other: {matrix: simulated_other.tsv, clinical: simulated_other_clinical.tsv, columns: {time: years, event: died}}
