"""Quality control between samples: outliers, batches and their figures. It changes no feature."""
