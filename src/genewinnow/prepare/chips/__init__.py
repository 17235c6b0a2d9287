"""From CEL files to deviations from an average chip, and the flaws that those show."""
