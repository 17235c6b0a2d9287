"""All that knows Snakemake: which jobs there are, what they ask for, and their adapters."""
