"""What the predictions of unseen patients show, as tables."""
