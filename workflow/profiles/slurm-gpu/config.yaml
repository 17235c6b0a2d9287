# SLURM with GPUs. docs/clusters.md shows how to name an account and the partitions.
executor: slurm
jobs: 200
local-cores: 2
retries: 2 # each retry doubles a job's memory and run time
latency-wait: 60

# The engines' rules then ask for gpu=1. Leave `tasks` unset, or SLURM starts their scripts more than once.
config:
  device: cuda
