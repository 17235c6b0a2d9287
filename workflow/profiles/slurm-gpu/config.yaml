# SLURM with GPUs. docs/clusters.md shows how to name an account and the partitions.
executor: slurm
jobs: 200
local-cores: 2
retries: 2 # each retry doubles a job's memory and run time
latency-wait: 60

# The engines' rules then ask for gpu=1. Leave `tasks` unset, or SLURM starts their scripts more than once.
config:
  device: cuda

# Short jobs are submitted together. docs/clusters.md says which rules cannot join.
groups:
  summarise_passes: modelling
  models: modelling
  draw_models: modelling
  fit_baselines: evaluation
  assess_models: evaluation
  draw_exhibits: evaluation
group-components:
  modelling: 2
