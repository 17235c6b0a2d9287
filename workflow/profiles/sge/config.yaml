# An example for Grid Engine. Copy it, and check your site's names for `smp`, `mem_free` and `gpu`.
executor: cluster-generic
jobs: 100
local-cores: 2
retries: 2 # each retry doubles a job's memory and run time
latency-wait: 60
max-status-checks-per-second: 1
default-resources:
  gpu: 0

# Grid Engine counts memory for each slot.
cluster-generic-submit-cmd: >-
  mkdir -p .snakemake/sge_logs &&
  qsub -terse -V -cwd -S /bin/sh -N genewinnow -j y -o .snakemake/sge_logs/ -pe smp {threads}
  -l mem_free=$((({resources.mem_mb} + {threads} - 1) / {threads}))M
  -l h_rt=$(({resources.runtime} * 60))
  $([ {resources.gpu} = 0 ] || echo -l gpu={resources.gpu})
cluster-generic-status-cmd: status.sh
cluster-generic-cancel-cmd: qdel
