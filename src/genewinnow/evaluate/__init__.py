"""Says how good a model is on patients who were not trained on. See docs/evaluation.md."""
