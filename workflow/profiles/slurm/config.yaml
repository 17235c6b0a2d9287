# SLURM, on CPUs. docs/clusters.md shows how to name an account and a partition.
executor: slurm
jobs: 200
local-cores: 2
retries: 2 # each retry doubles a job's memory and run time
latency-wait: 60
