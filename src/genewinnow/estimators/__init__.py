"""The search as scikit-learn estimators. See docs/python.md."""

from genewinnow.estimators.classifier import WinnowClassifier
from genewinnow.estimators.selector import WinnowSelector
from genewinnow.estimators.survival import WinnowSurvival

__all__ = ["WinnowClassifier", "WinnowSelector", "WinnowSurvival"]
