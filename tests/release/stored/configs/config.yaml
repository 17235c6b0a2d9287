# The offline demo: a simulated cohort, run through the whole chain. config/README.md explains every key.
outdir: results/demo

cohort:
  simulate: {patients: 200, side: 96, probes: 4}

split:
  balance: [tumor size, ER status, PgR status]

gp:
  grid: [256, 256]
  tile: 32
  passes: [{runs: 30, min_uses: 2}, {runs: 20, top: 8}]

la:
  top: 100
  plots: 2
  scans:
    - {name: winnowed, x: winnowed, y: winnowed, z: winnowed}

fujiyama:
  generations: 5000

# The paper's settings, on stand-in data.
lgp:
  classification: simulated

eddie:
  prices: {simulated: simulated}
