# A config of the release, on a simulated matrix, with each kind of evidence.
outdir: results
seed: 3
cohort:
  matrix: simulated_own.tsv
  clinical: simulated_own_clinical.tsv
  columns: {time: years, event: died, age: age}
outcome: {event_within: 5, event_free_for: 6}
split: {balance: [grade]}
gp: {grid: [64, 64], tile: 16, generations: 4, passes: [{runs: 2, min_uses: 1}, {runs: 2, top: 8}]}
la: {top: 5, plots: 0}
evaluate:
  repeats: 2
  permutations: 2
  random_signatures: 19
  budget: {grid: [32, 32]}
  given: {two: "[g0] - [g1]"}
  external:
    other:
      cohort: {matrix: simulated_other.tsv, clinical: simulated_other_clinical.tsv, columns: {time: years, event: died}}
