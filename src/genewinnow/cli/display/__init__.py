"""What `genewinnow run` shows in place of Snakemake's output."""
