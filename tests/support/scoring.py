"""`genewinnow predict` in this process."""

from genewinnow import load_model
from genewinnow.model import scoring


def predict(model_file, files, **options):
    return scoring.predict(load_model(model_file), files, **options)
