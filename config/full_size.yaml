# The paper's size on a simulated cohort: 251 pairs of 712×712 chips, and 100 + 100 + 1 GP runs.
# The defaults of `design: split` are the paper's, so little needs saying.
outdir: results/full_size
design: split

cohort:
  simulate: {patients: 251, side: 712}

split:
  balance: [tumor size, ER status, PgR status]

la:
  scans:
    - {name: winnowed, x: winnowed, y: winnowed, z: winnowed}
