# A config of the release, on simulated counts.
outdir: results
design: cv
cv: {folds: 2}
gp: {grid: [16, 16], tile: 8, generations: 2}
la: {top: 5, plots: 0}
evaluate: {permutations: 2, random_signatures: 19}
cohort: {counts: simulated_own.tsv, clinical: simulated_own_clinical.tsv, columns: {time: years, event: died}}
