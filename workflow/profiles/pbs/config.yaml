# An example for PBS Professional and OpenPBS. Copy it, and add your queue (-q) and project (-P).
executor: cluster-generic
jobs: 100
local-cores: 2
retries: 2 # each retry doubles a job's memory and run time
latency-wait: 60
max-status-checks-per-second: 1
default-resources:
  gpu: 0

cluster-generic-submit-cmd: >-
  mkdir -p .snakemake/pbs_logs &&
  qsub -V -N genewinnow -j oe -o .snakemake/pbs_logs/
  -l select=1:ncpus={threads}:mem={resources.mem_mb}mb$([ {resources.gpu} = 0 ] || echo :ngpus={resources.gpu})
  -l walltime=$(({resources.runtime} * 60))
cluster-generic-status-cmd: status.sh
cluster-generic-cancel-cmd: qdel
