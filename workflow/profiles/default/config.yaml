# Snakemake reads this profile on every run. A job that was killed runs again without being asked.
rerun-incomplete: true

# Snakemake would otherwise keep a cache of the sources in the home folder, which may be read-only.
shared-fs-usage:
  - input-output
  - persistence
  - software-deployment
  - sources
  - storage-local-copies
