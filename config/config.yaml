# The offline demo: a simulated cohort, run through the whole chain. config/README.md explains every key.
outdir: results/demo

cohort:
  simulate: {patients: 200, side: 96, probes: 4}

evaluate:
  clinical: [tumor size, ER status, PgR status]
  horizon: [3, 6]
  permutations: 19 # the fewest that can show a signal; the default takes longer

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
