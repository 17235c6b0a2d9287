"""A fold in this process."""

from genewinnow.config.evaluate import CrossValidation
from genewinnow.prepare.preparer import Work
from genewinnow.training.setup import Setup
from genewinnow.validation.folds.cross_validation import cv_folds


def setup_of(cohort, settings, folder, layouts=None):
    return Setup(cohort, settings.method, None, Work(folder, 1, layouts or {}))


def folds_of(split, own=None, **rules):
    return cv_folds(split, CrossValidation(**rules), own, "survival", 1)
