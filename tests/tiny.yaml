# The whole chain in a few seconds, for the tests of installing, killing and submitting.
outdir: results
design: split
cohort:
  simulate: {patients: 60, side: 32, flawed_chips: 2}
gp:
  grid: [64, 64]
  tile: 16
  generations: 4
  passes: [{runs: 2, min_uses: 1}, {runs: 2, top: 8}]
la:
  scans: [{name: winnowed, x: winnowed, y: winnowed, z: winnowed}]
