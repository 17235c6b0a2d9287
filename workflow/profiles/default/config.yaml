# Snakemake reads this profile on every run. A job that was killed runs again without being asked.
rerun-incomplete: true

# By priority. The default starts a solver for each choice, which takes longer than a small job.
scheduler: greedy

# Snakemake would otherwise keep a cache of the sources in the home folder, which may be read-only.
shared-fs-usage:
  - input-output
  - persistence
  - software-deployment
  - sources
  - storage-local-copies
