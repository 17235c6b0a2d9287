# A config of the release, on simulated chips.
outdir: results
cohort:
  simulate: {patients: 60, side: 24, flawed_chips: 2}
split: {balance: [ER status]}
chips: {flaws: mask}
gp: {grid: [64, 64], tile: 16, generations: 4, passes: [{runs: 2, min_uses: 1}, {runs: 2, top: 8}]}
la: {top: 5, plots: 0}
